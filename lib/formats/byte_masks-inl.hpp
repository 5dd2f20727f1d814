// Bit masks in which bit i represents byte i of a 64-byte block. Highway includes this file once per target.
#if defined(HIVELESS_BYTE_MASKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef HIVELESS_BYTE_MASKS_INL
#undef HIVELESS_BYTE_MASKS_INL
#else
#define HIVELESS_BYTE_MASKS_INL
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace hiveless::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Bytes = hn::CappedTag<uint8_t, 64>;
constexpr size_t kLanes = hn::MaxLanes(Bytes());

template <typename Mask>
HWY_INLINE uint64_t convert_to_bit_mask(Mask mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(Bytes(), mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

HWY_INLINE uint64_t match_byte(const uint8_t* block, hn::Vec<Bytes> expected) {
  uint64_t bits = 0;
#pragma GCC unroll 4
  for (size_t at = 0; at < 64; at += kLanes)
    bits |= convert_to_bit_mask(hn::Eq(hn::LoadU(Bytes(), block + at), expected)) << at;
  return bits;
}

// Bit i becomes the parity of bits 0 to i.
HWY_INLINE uint64_t compute_prefix_xor(uint64_t bits) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  const hn::Full128<uint64_t> tag;
  return hn::GetLane(hn::CLMulLower(hn::Set(tag, bits), hn::Set(tag, ~uint64_t{0})));
#else
#pragma GCC unroll 6
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
#endif
}

}  // namespace hiveless::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
