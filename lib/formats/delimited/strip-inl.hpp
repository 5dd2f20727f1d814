// The scanner's bit masks for one strip of text. Highway includes this file once per target.
#if defined(HIVELESS_STRIP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HIVELESS_STRIP_INL
#undef HIVELESS_STRIP_INL
#else
#define HIVELESS_STRIP_INL
#endif

#include <array>

#include "formats/byte_masks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hiveless::HWY_NAMESPACE {

// A strip is 64 blocks of 64 bytes, so its masks fit in the L1 cache.
struct Strip {
  static constexpr size_t kBlocks = 64;
  std::array<uint64_t, kBlocks> boundaries;  // separators, CRs and LFs outside quotes
  std::array<uint64_t, kBlocks> row_ends;
};

struct Carry {
  // The state at the last byte of the previous block; each is 0 or 1.
  uint64_t inside = 0;
  uint64_t boundary = 1;
  uint64_t closing = 0;
  uint64_t cr = 0;
  // Accumulated over all previous blocks.
  uint64_t any_cr = 0;
  uint64_t any_quotes = 0;
  size_t quoted_line_ends = 0;
};

// Each lane of these vectors is one block's mask.
using Masks = hn::CappedTag<uint64_t, 8>;

// Returns a mask with one bit per block. `test(i)` returns a vector mask for the blocks from i on.
template <typename Test>
HWY_INLINE uint64_t compute_block_mask(const Test& test) {
  uint64_t found = 0;
#pragma GCC unroll 8
  for (size_t i = 0; i < Strip::kBlocks; i += hn::Lanes(Masks())) {
    std::array<uint8_t, 8> bits{};
    hn::StoreMaskBits(Masks(), test(i), bits.data());
    found |= uint64_t{bits[0]} << i;
  }
  return found;
}

}  // namespace hiveless::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
