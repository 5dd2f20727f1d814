#include "formats/json/json_escapes.hpp"

#include <algorithm>
#include <bit>

#include "common/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/json/json_escapes.cpp"
#include <hwy/foreach_target.h>

#include "formats/byte_masks-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace hiveless::HWY_NAMESPACE {

// Returns the offset of the first backslash at or after `at` that does not start a common escape. The result may lie in
// the padding.
HWY_NOINLINE size_t find_candidate_escape(std::string_view text, size_t at) {
  const Bytes tag;
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (; at < text.size(); at += kLanes) {
    const auto letters = hn::LoadU(tag, bytes + at + 1);
    const auto xor_with = [&](char letter) HWY_ATTR { return hn::Xor(letters, hn::Set(tag, letter)); };
    const auto min_difference = hn::Min(hn::Min(xor_with('"'), xor_with('\\')), hn::Min(xor_with('/'), xor_with('n')));
    const auto found =
        hn::AndNot(hn::Eq(min_difference, hn::Zero(tag)), hn::Eq(hn::LoadU(tag, bytes + at), hn::Set(tag, '\\')));
    if (!hn::AllFalse(tag, found)) return at + std::countr_zero(convert_to_bit_mask(found));
  }
  return at;
}

}  // namespace hiveless::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hiveless {

size_t find_rare_json_escape(std::string_view text, size_t from) {
  for (size_t at = from; at < text.size(); ++at) {
    at = std::min(HIVELESS_DISPATCH(find_candidate_escape)(text, at), text.size() - 1);
    size_t backslash_count = 0;
    while (backslash_count <= at - from && text[at - backslash_count] == '\\') ++backslash_count;
    if (backslash_count % 2 == 1) return at;
  }
  return text.size();
}

}  // namespace hiveless
#endif
