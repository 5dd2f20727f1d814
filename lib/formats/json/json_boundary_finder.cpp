#include "formats/json/json_boundary_finder.hpp"

#include <algorithm>
#include <bit>

#include "common/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/json/json_boundary_finder.cpp"
#include <hwy/foreach_target.h>

#include "formats/byte_masks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hiveless::HWY_NAMESPACE {

// Returns the mask of the bytes that follow an odd-length run of backslashes. Adding a run's first bit to the run
// carries into the next byte, whose index has the opposite parity exactly if the length is odd.
HWY_INLINE uint64_t compute_escaped_mask(uint64_t backslashes, size_t size, bool& is_escaped) {
  constexpr uint64_t kEven = 0x5555555555555555;
  const uint64_t first = is_escaped ? 1 : 0;
  backslashes &= ~first;
  const uint64_t starts = backslashes & ~(backslashes << 1);
  const uint64_t from_odd = backslashes + (starts & ~kEven);
  const uint64_t escaped = ((((backslashes + (starts & kEven)) & ~kEven) | (from_odd & kEven)) & ~backslashes) | first;
  is_escaped = size == 64 ? from_odd < backslashes : (escaped >> size & 1) != 0;
  return escaped;
}

size_t find_last_json_boundary(std::string_view text, JsonBoundaryFinder& finder) {
  JsonBoundaryFinder state = finder;
  size_t cut = 0;
  for (size_t at = 0; at < text.size(); at += 64) {
    const auto* block = reinterpret_cast<const uint8_t*>(text.data() + at);
    const size_t size = std::min<size_t>(text.size() - at, 64);
    const uint64_t valid = ~uint64_t{0} >> (64 - size);
    const Bytes tag;
    const uint64_t escaped =
        compute_escaped_mask(match_byte(block, hn::Set(tag, '\\')) & valid, size, state.is_escaped);
    const uint64_t quotes = match_byte(block, hn::Set(tag, '"')) & valid & ~escaped;
    const uint64_t in_string = compute_prefix_xor(quotes) ^ (state.is_in_string ? ~uint64_t{0} : 0);
    state.is_in_string = in_string >> 63 != 0;
    const uint64_t outside = valid & ~in_string;
    const uint64_t opening = (match_byte(block, hn::Set(tag, '[')) | match_byte(block, hn::Set(tag, '{'))) & outside;
    const uint64_t closing = (match_byte(block, hn::Set(tag, ']')) | match_byte(block, hn::Set(tag, '}'))) & outside;

    // Most blocks have too few closing brackets to reach the depth of a row boundary.
    if (state.depth > size_t{1} + std::popcount(closing)) {
      state.depth += std::popcount(opening) - std::popcount(closing);
      continue;
    }
    const uint64_t commas = match_byte(block, hn::Set(tag, ',')) & outside;
    for (uint64_t structurals = opening | closing | commas; structurals != 0; structurals &= structurals - 1) {
      const int position = std::countr_zero(structurals);
      const bool opens = (opening >> position & 1) != 0;
      const bool closes = (closing >> position & 1) != 0;
      if (opens && state.depth == 0) state.is_in_array = block[position] == '[';
      const bool is_boundary = opens ? state.depth == 0 : !closes && state.depth == 1 && state.is_in_array;
      cut = is_boundary ? at + position : cut;
      state.depth += static_cast<int>(opens) - static_cast<int>(closes && state.depth > 0);
    }
  }
  finder = state;
  return cut;
}

}  // namespace hiveless::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hiveless {

size_t JsonBoundaryFinder::find_last_row_end(std::string_view block) {
  return HIVELESS_DISPATCH(find_last_json_boundary)(block, *this);
}

}  // namespace hiveless
#endif
