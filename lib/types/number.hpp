// One number, exact or a double. Vectors fall back on these when 64 bits at a common scale are not enough.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>

namespace hiveless {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

inline constexpr int kMaxDigits = 38;
inline constexpr int kMaxDecimal64Digits = 18;                       // any number of this many digits fits 64 bits
inline constexpr int64_t kMaxExactDoubleInteger = int64_t{1} << 53;  // every integer below it is a double

template <typename T, int kLargest>
inline constexpr auto kPowersOfTen = [] {
  std::array<T, kLargest + 1> powers{1};
  for (int i = 1; i <= kLargest; ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();
inline constexpr const auto& kPowersOfTen64 = kPowersOfTen<int64_t, kMaxDecimal64Digits>;
inline constexpr const auto& kPowersOfTen128 = kPowersOfTen<Int128, kMaxDigits>;
inline constexpr const auto& kPowersOfTenDouble = kPowersOfTen<double, 22>;  // those that a double holds exactly

// If exact, `digits` / 10^`scale`. No result may depend on trailing zeros, because they vary between batches.
struct Number {
  Int128 digits = 0;
  double real = 0;
  uint8_t scale = 0;
  bool exact = true;
};

inline Number make_exact_number(Int128 digits, int scale = 0) { return {digits, 0, static_cast<uint8_t>(scale), true}; }
inline Number make_double_number(double value) { return {0, value, 0, false}; }

inline Uint128 magnitude(Int128 value) { return value < 0 ? -static_cast<Uint128>(value) : value; }
inline bool fits_64_bits(Int128 value) { return value == static_cast<int64_t>(value); }
inline bool is_zero(const Number& number) { return number.exact ? number.digits == 0 : number.real == 0; }

template <typename T>
int compare_three_way(T a, T b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

// As Hive sorts them: NaN is the largest, and equal to itself.
inline int compare(double a, double b) {
  return compare_three_way(a, b) + static_cast<int>(a != a) -
         static_cast<int>(b != b);  // NOLINT(misc-redundant-expression)
}

// A double as an integer above 0 that has the same order.
inline uint64_t order_key(double value) {
  constexpr uint64_t kNanKey = 0xFFF8000000000000;
  const auto bits = std::bit_cast<int64_t>(value + 0.0);  // adding zero drops the sign of -0.0
  return __builtin_isnan(value) != 0 ? kNanKey : bits ^ (bits >> 63 | INT64_MIN);
}

inline double from_order_key(uint64_t key) {
  return std::bit_cast<double>(key >> 63 != 0 ? key ^ uint64_t{1} << 63 : ~key);
}

// An exact number is compared with a double as a double.
int compare(const Number& a, const Number& b);

// Without trailing zeros after the point.
Number normalize_number(Number number);

// The same value with `scale` digits after the point, no fewer than it has; nullopt if 127 bits cannot hold them.
std::optional<Int128> digits_at_scale(const Number& number, int scale);

// The double nearest to `digits` * 10^`exponent`.
double decimal_to_double(Int128 digits, int exponent);

inline double to_double(const Number& number) {
  return number.exact ? decimal_to_double(number.digits, -number.scale) : number.real;
}

// The fewest digits that read back as a finite value: it is nearest to `digits` * 10^`exponent`.
struct ShortestDigits {
  int64_t digits;
  int exponent;
};
ShortestDigits shortest_digits(double value);
ShortestDigits shortest_digits(float value);

Number negate_number(Number number);

// These return nullopt if an exact result would need more than kMaxDigits. A divisor must not be zero.
std::optional<Number> add(const Number& a, const Number& b);
std::optional<Number> multiply(const Number& a, const Number& b);
std::optional<Number> remainder(const Number& a, const Number& b);
std::optional<Number> divide_to_integer(const Number& a, const Number& b);

enum class Rounding : uint8_t { half_up, half_even, floor, ceiling, toward_zero };

// A double is rounded by the digits it prints as, and stays a double. `scale_limit` may be negative.
std::optional<Number> round_number(const Number& number, int scale_limit, Rounding rounding);
// The same, as an exact number of at most kMaxDigits digits.
std::optional<Number> round_to_exact(const Number& number, int scale_limit, Rounding rounding);

}  // namespace hiveless
