// Removes quoted delimiters from a strip's masks. Highway includes this file once per target.
#if defined(HIVELESS_STRIP_QUOTES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HIVELESS_STRIP_QUOTES_INL
#undef HIVELESS_STRIP_QUOTES_INL
#else
#define HIVELESS_STRIP_QUOTES_INL
#endif

#include <bit>
#include <vector>

#include "formats/delimited/scanner.hpp"
#include "formats/delimited/strip-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hiveless::HWY_NAMESPACE {

inline HWY_NOINLINE void add_positions(uint64_t bits, size_t position, std::vector<uint32_t>& positions) {
  for (; bits != 0; bits &= bits - 1) positions.push_back(position + std::countr_zero(bits));
}

// Returns the mask of the bytes inside quotes. The prefix XOR of `quotes` is correct if every opening quote starts a
// field or follows a closing quote. Any other opening quote is data; it is cleared and the mask is recomputed.
HWY_INLINE uint64_t compute_quoted_mask(uint64_t quotes, uint64_t boundaries, Carry& carry,
                                        uint64_t& text_after_quotes) {
  const uint64_t all_quotes = quotes;
  for (;;) {
    const uint64_t inside = compute_prefix_xor(quotes) ^ -carry.inside;
    const uint64_t closing = quotes & ~inside;
    const uint64_t after_closing = closing << 1 | carry.closing;
    const uint64_t data = quotes & inside & ~(boundaries << 1 | carry.boundary | after_closing);
    if (data == 0) {
      text_after_quotes = after_closing & ~(boundaries | all_quotes);
      carry.inside = inside >> 63;
      carry.closing = closing >> 63;
      return inside;
    }
    quotes ^= data & -data;
  }
}

// Removes quoted delimiters from one block's masks.
HWY_INLINE void clear_quoted_delimiters(const uint8_t* block, size_t position, uint64_t valid, uint64_t& boundaries,
                                        uint64_t& row_ends, Carry& carry, StructuralIndex& index) {
  const uint64_t quotes = match_byte(block, hn::Set(Bytes(), '"')) & valid;
  carry.any_quotes |= quotes;
  uint64_t stray = 0;
  const uint64_t inside = compute_quoted_mask(quotes, boundaries, carry, stray);
  if (HWY_UNLIKELY((stray & valid) != 0)) add_positions(stray & valid, position, index.text_after_quotes);
  carry.quoted_line_ends += std::popcount(row_ends & inside);
  boundaries &= ~inside;
  row_ends &= ~inside;
  carry.boundary = boundaries >> 63;
}

// Vectorizes clear_quoted_delimiters() across the blocks of a full strip. Returns false without any change if a quote
// is data or text follows a closing quote.
inline HWY_NOINLINE bool try_clear_quoted_delimiters(const uint8_t* bytes, Strip& strip, Carry& carry) {
  const Masks tag;
  // Element 0 of the first two arrays describes the block before the strip.
  std::array<uint64_t, 1 + Strip::kBlocks> quotes;        // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::array<uint64_t, 1 + Strip::kBlocks> before_field;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::array<uint64_t, Strip::kBlocks> inside;            // NOLINT(cppcoreguidelines-pro-type-member-init)
  quotes[0] = carry.closing << 63;
  before_field[0] = (carry.closing | carry.boundary) << 63;
  for (size_t i = 0; i < Strip::kBlocks; ++i) quotes[1 + i] = match_byte(bytes + 64 * i, hn::Set(Bytes(), '"'));

  const uint64_t odd_blocks = compute_block_mask([&](size_t i) HWY_ATTR {
    auto parity = hn::LoadU(tag, &quotes[1 + i]);
    hn::StoreU(hn::Or(parity, hn::LoadU(tag, &strip.boundaries[i])), tag, &before_field[1 + i]);
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2) parity = hn::Xor(parity, hn::ShiftLeftSame(parity, shift));
    hn::StoreU(parity, tag, &inside[i]);
    return hn::TestBit(parity, hn::Set(tag, uint64_t{1} << 63));
  });
  const uint64_t ending_inside = compute_prefix_xor(odd_blocks) ^ -carry.inside;
  const uint64_t starting_inside = ending_inside << 1 | carry.inside;

  const auto shift_in_previous_byte = [&](const uint64_t* masks) HWY_ATTR {
    return hn::Or(hn::ShiftLeft<1>(hn::LoadU(tag, masks + 1)), hn::ShiftRight<63>(hn::LoadU(tag, masks)));
  };
  auto irregular = hn::Zero(tag);
  for (size_t i = 0; i < Strip::kBlocks; i += hn::Lanes(tag)) {
    const std::array<uint8_t, 8> flips{static_cast<uint8_t>(starting_inside >> i)};
    const auto in = hn::Xor(hn::LoadU(tag, &inside[i]), hn::VecFromMask(tag, hn::LoadMaskBits(tag, flips.data())));
    hn::StoreU(in, tag, &inside[i]);
    const auto opening = hn::And(hn::LoadU(tag, &quotes[1 + i]), in);
    const auto data = hn::AndNot(shift_in_previous_byte(&before_field[i]), opening);
    const auto stray = hn::AndNot(hn::Or(in, hn::LoadU(tag, &before_field[1 + i])), shift_in_previous_byte(&quotes[i]));
    irregular = hn::Or(irregular, hn::Or(data, stray));
  }
  if (!hn::AllTrue(tag, hn::Eq(irregular, hn::Zero(tag)))) return false;

  auto line_ends = hn::Zero(tag);
  for (size_t i = 0; i < Strip::kBlocks; i += hn::Lanes(tag)) {
    const auto in = hn::LoadU(tag, &inside[i]);
    const auto row_ends = hn::LoadU(tag, &strip.row_ends[i]);
    line_ends = hn::Add(line_ends, hn::PopulationCount(hn::And(row_ends, in)));
    hn::StoreU(hn::AndNot(in, row_ends), tag, &strip.row_ends[i]);
    hn::StoreU(hn::AndNot(in, hn::LoadU(tag, &strip.boundaries[i])), tag, &strip.boundaries[i]);
  }
  carry.quoted_line_ends += hn::GetLane(hn::SumOfLanes(tag, line_ends));
  carry.inside = ending_inside >> 63;
  carry.closing = quotes.back() >> 63 & ~carry.inside;
  return true;
}

}  // namespace hiveless::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
