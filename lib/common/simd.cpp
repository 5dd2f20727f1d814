#include "common/simd.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "common/bytes.hpp"
#include "common/check.hpp"
#include "common/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hiveless::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Bytes = hn::CappedTag<uint8_t, 32>;

constexpr auto kVectorMasks = [] {
  std::array<uint8_t, 64> bytes{};
  std::fill_n(bytes.begin(), 32, 0xFF);
  return bytes;
}();

HWY_INLINE hn::Vec<Bytes> look_up_bytes(const std::array<uint8_t, 16>& table, hn::Vec<Bytes> indexes) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Set(Bytes(), table[hn::GetLane(indexes)]);
#else
  return hn::TableLookupBytes(hn::LoadDup128(Bytes(), table.data()), indexes);
#endif
}

// Classifies a byte by looking up its two nibbles in tables whose entries share a bit exactly if the byte is in the
// set.
class ByteMatcher {
 public:
  explicit ByteMatcher(ByteSet set) {
    for (size_t i = 0; i < set.bytes.size(); ++i) {
      const auto byte = static_cast<uint8_t>(set.bytes[i]);
      low_nibble_table_[byte & 15] |= 1U << i;
      high_nibble_table_[byte >> 4] |= 1U << i;
    }
    if (!set.controls) return;
    for (uint8_t& bits : low_nibble_table_) bits |= 0x80;
    high_nibble_table_[0] |= 0x80;
    high_nibble_table_[1] |= 0x80;
  }

  // The result is nonzero if the padded `cell` contains a byte of the set.
  HWY_INLINE hn::Vec<Bytes> match_cell(std::string_view cell) const {
    const Bytes tag;
    auto all = hn::Zero(tag);
    size_t at = 0;
    do {
      const auto block = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(cell.data() + at));
      const auto low = look_up_bytes(low_nibble_table_, hn::And(block, hn::Set(tag, 15)));
      const auto high = look_up_bytes(high_nibble_table_, hn::ShiftRight<4>(block));
      const auto in_cell = hn::LoadU(tag, &kVectorMasks[32 - std::min<size_t>(cell.size() - at, 32)]);
      all = hn::OrAnd(all, hn::And(low, high), in_cell);
      at += hn::Lanes(tag);
    } while (at < cell.size());
    return all;
  }

 private:
  alignas(16) std::array<uint8_t, 16> low_nibble_table_{};
  alignas(16) std::array<uint8_t, 16> high_nibble_table_{};
};

HWY_INLINE bool has_nonzero_byte(hn::Vec<Bytes> bytes) {
  return !hn::AllTrue(Bytes(), hn::Eq(bytes, hn::Zero(Bytes())));
}

// Matches are usually rare, so each group of cells is first tested as a whole, unless the previous group matched.
bool mark_cells_holding(std::span<const std::string_view> cells, ByteSet set, std::span<uint8_t> found) {
  constexpr size_t kGroupSize = 16;
  const ByteMatcher matcher(set);
  bool has_match = false;
  bool previous_group_matched = false;
  for (size_t first = 0; first < cells.size(); first += kGroupSize) {
    const size_t end = std::min(first + kGroupSize, cells.size());
    if (!std::exchange(previous_group_matched, false)) {
      auto hits = hn::Zero(Bytes());
      for (size_t i = first; i < end; ++i) hits = hn::Or(hits, matcher.match_cell(cells[i]));
      if (!has_nonzero_byte(hits)) continue;
    }
    for (size_t i = first; i < end; ++i) {
      const bool is_match = has_nonzero_byte(matcher.match_cell(cells[i]));
      found[i] |= static_cast<uint8_t>(is_match);
      previous_group_matched |= is_match;
    }
    has_match |= previous_group_matched;
  }
  return has_match;
}

// Tests 64 offsets at once for the first and last byte of `text`, so most cells need one iteration.
HWY_INLINE bool contains(std::string_view cell, std::string_view text, hn::Vec<Bytes> first, hn::Vec<Bytes> last) {
  const Bytes tag;
  for (size_t at = 0; at + text.size() <= cell.size(); at += 64) {
    const auto* start = reinterpret_cast<const uint8_t*>(cell.data() + at);
    uint64_t candidates = 0;
#pragma GCC unroll 4
    for (size_t lane = 0; lane < 64; lane += hn::MaxLanes(tag)) {
      const auto hits = hn::And(hn::Eq(hn::LoadU(tag, start + lane), first),
                                hn::Eq(hn::LoadU(tag, start + lane + text.size() - 1), last));
      uint64_t bits = 0;
      hn::StoreMaskBits(tag, hits, reinterpret_cast<uint8_t*>(&bits));
      candidates |= bits << lane;
    }
    candidates &= ~uint64_t{0} >> (63 - std::min<size_t>(cell.size() - text.size() - at, 63));
    for (; candidates != 0; candidates &= candidates - 1) {
      if (equal_padded({cell.data() + at + std::countr_zero(candidates), text.size()}, text)) return true;
    }
  }
  return false;
}

void mark_cells_containing(std::span<const std::string_view> cells, std::string_view text, std::span<uint8_t> found) {
  const auto first = hn::Set(Bytes(), text.front());
  const auto last = hn::Set(Bytes(), text.back());
  for (size_t i = 0; i < cells.size(); ++i) found[i] = contains(cells[i], text, first, last) ? 1 : 0;
}

void copy_replacing(std::string_view text, char from, char to, char* copy) {
  const Bytes tag;
  for (size_t at = 0; at < text.size(); at += hn::Lanes(tag)) {
    const auto block = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(text.data() + at));
    const auto replaced = hn::IfThenElse(hn::Eq(block, hn::Set(tag, from)), hn::Set(tag, to), block);
    hn::StoreU(replaced, tag, reinterpret_cast<uint8_t*>(copy + at));
  }
}

}  // namespace hiveless::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hiveless {

std::vector<VectorTarget> get_supported_vector_targets() {
  std::vector<VectorTarget> targets{VectorTarget::baseline};
#if HWY_ARCH_X86
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("pclmul")) return targets;
  targets.push_back(VectorTarget::sse4);
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("fma"))
    return targets;
  targets.push_back(VectorTarget::avx2);
  // Ice Lake, Zen 4 and later. Earlier processors gain too little from AVX-512.
  if (__builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512bitalg") &&
      __builtin_cpu_supports("vpclmulqdq")) {
    targets.push_back(VectorTarget::avx512);
  }
#endif
  return targets;
}

VectorTarget vector_target = get_supported_vector_targets().back();

bool mark_cells_holding(std::span<const std::string_view> cells, ByteSet set, std::span<uint8_t> found) {
  HIVELESS_DEBUG_CHECK(set.bytes.size() <= 7 && found.size() >= cells.size());
  if (set.bytes.empty() && !set.controls) return false;
  return HIVELESS_DISPATCH(mark_cells_holding)(cells, set, found);
}

void mark_cells_containing(std::span<const std::string_view> cells, std::string_view text, std::span<uint8_t> found) {
  HIVELESS_DEBUG_CHECK(!text.empty() && found.size() >= cells.size());
  HIVELESS_DISPATCH(mark_cells_containing)(cells, text, found);
}

void copy_replacing(std::string_view text, char from, char to, char* copy) {
  HIVELESS_DISPATCH(copy_replacing)(text, from, to, copy);
}

}  // namespace hiveless
#endif
