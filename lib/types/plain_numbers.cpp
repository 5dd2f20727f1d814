#include "types/plain_numbers.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "common/search.hpp"
#include "common/simd_targets.hpp"
#include "types/digits.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "types/plain_numbers.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hiveless::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Turns each word below 10^8 into its eight characters, by the steps of split_digits(). The words are padded.
void spell_words(std::span<uint64_t> words) {
#if HWY_TARGET == HWY_SCALAR
  for (uint64_t& word : words) word = split_digits(word) | kZeroCharacters;
#else
  const hn::CappedTag<uint64_t, 8> wide;
  const hn::Repartition<uint32_t, decltype(wide)> half;
  const hn::Repartition<uint16_t, decltype(wide)> quarter;
  const auto times = [&](auto lanes, uint32_t factor)
                         HWY_ATTR { return hn::MulEven(hn::BitCast(half, lanes), hn::Set(half, factor)); };
  const auto rest = [&](auto all, auto upper, uint16_t unit)
                        HWY_ATTR { return hn::Sub(all, hn::Mul(upper, hn::Set(quarter, unit))); };
  for (size_t i = 0; i < words.size(); i += hn::Lanes(wide)) {
    const auto eights = hn::LoadU(wide, &words[i]);
    const auto upper_fours = hn::ShiftRight<45>(times(eights, 0xD1B71759));
    const auto lower_fours = hn::Sub(eights, times(upper_fours, 10000));
    const auto fours = hn::BitCast(quarter, hn::Or(upper_fours, hn::ShiftLeft<32>(lower_fours)));
    const auto upper_twos = hn::ShiftRight<3>(hn::MulHigh(fours, hn::Set(quarter, 5243)));
    const auto lower_twos = hn::BitCast(half, rest(fours, upper_twos, 100));
    const auto twos = hn::Or(upper_twos, hn::BitCast(quarter, hn::ShiftLeft<16>(lower_twos)));
    const auto upper_ones = hn::MulHigh(twos, hn::Set(quarter, 6554));
    const auto ones = hn::Or(upper_ones, hn::ShiftLeft<8>(rest(twos, upper_ones, 10)));
    hn::StoreU(hn::Or(hn::BitCast(wide, ones), hn::Set(wide, kZeroCharacters)), wide, &words[i]);
  }
#endif
}

}  // namespace hiveless::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hiveless {
namespace {

// Each number has kDigits digits, of which at least the first is a zero.
template <int kDigits>
class SpelledNumbers {
 public:
  SpelledNumbers(const PlainNumbers& numbers, size_t count, Arena& arena) : numbers_(numbers) {
    constexpr size_t kWords = kDigits / 8;
    constexpr uint64_t kUnit = kPowersOfTen64[8];
    text_ = arena.allocate_for_copies(kDigits * count);
    const std::span words(reinterpret_cast<uint64_t*>(text_), kWords * count);
    for (size_t i = 0; i < count; ++i) {
      uint64_t rest = numbers.magnitudes[i];
#pragma GCC unroll 2
      for (size_t word = kWords - 1; word > 0; --word, rest /= kUnit) words[kWords * i + word] = rest % kUnit;
      words[kWords * i] = rest;
    }
    HIVELESS_DISPATCH(spell_words)(words);
  }

  // The cells are views of the digit buffer.
  void cut_integers(std::span<std::string_view> cells) const {
    char* digits = text_;
    for (size_t i = 0; i < cells.size(); ++i, digits += kDigits) {
      char* first = digits + std::countr_zero(non_zeros(digits) | 1U << (kDigits - 1));
      first[-1] = '-';
      cells[i] = {first - numbers_.negative[i], digits + kDigits};
    }
  }

  void copy_with_points(int min_scale, std::span<std::string_view> cells, Arena& arena) const {
    char* end = arena.allocate_for_copies(cells.size() * (kDigits + 2 + min_scale));
    const char* digits = text_;
    for (size_t i = 0; i < cells.size(); ++i, digits += kDigits) {
      const uint32_t nonzero_mask = non_zeros(digits);
      const int scale = numbers_.scales[i];
      const int integer_end = kDigits - scale;
      const int first = std::countr_zero(nonzero_mask | 1U << (integer_end - 1));
      const int shown_scale =
          std::max(static_cast<int>(std::bit_width(nonzero_mask << 1 | 1)) - 1 - integer_end, min_scale);
      char* const start = end;
      char* const integer_start = start + numbers_.negative[i];
      char* const point = integer_start + (integer_end - first);
      *start = '-';
      std::memcpy(integer_start, digits + first, kDigits);
      *point = '.';
      std::memcpy(point + 1, digits + integer_end, kDigits);
      if (min_scale > scale) std::memset(point + 1 + scale, '0', PlainNumbers::kMaxScale + 1);
      end = point + shown_scale + (shown_scale > 0 ? 1 : 0);
      cells[i] = {start, end};
    }
  }

 private:
  static uint32_t non_zeros(const char* digits) {
    const uint32_t zeros =
        compute_match_mask('0', digits) | (kDigits > 16 ? compute_match_mask('0', digits + 16) << 16 : 0);
    return ~zeros & ((1U << kDigits) - 1);
  }

  const PlainNumbers& numbers_;
  char* text_;
};

}  // namespace

void PlainNumbers::print(int min_scale, std::span<std::string_view> cells, Arena& arena) const {
  uint64_t largest = 0;  // an upper bound
  uint8_t most_scale = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    largest |= magnitudes[i];
    most_scale = std::max(most_scale, scales[i]);
  }
  const auto print_spelled = [&](const auto& spelled) {
    most_scale == 0 && min_scale == 0 ? spelled.cut_integers(cells) : spelled.copy_with_points(min_scale, cells, arena);
  };
  if (std::cmp_less(largest, kPowersOfTen64[7]) && most_scale < 8)
    return print_spelled(SpelledNumbers<8>(*this, cells.size(), arena));
  if (std::cmp_less(largest, kPowersOfTen64[15]) && most_scale < 16)
    return print_spelled(SpelledNumbers<16>(*this, cells.size(), arena));
  print_spelled(SpelledNumbers<24>(*this, cells.size(), arena));
}

}  // namespace hiveless
#endif
