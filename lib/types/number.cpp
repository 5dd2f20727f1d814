#include "types/number.hpp"

#include <dragonbox/dragonbox.h>

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

#include "types/number_text.hpp"

namespace hiveless {
namespace {

std::optional<Int128> checked_product(Int128 a, Int128 b) {
  Uint128 product = 0;
  if (__builtin_mul_overflow(magnitude(a), magnitude(b), &product) || product >> 127 != 0) return std::nullopt;
  return (a < 0) == (b < 0) ? static_cast<Int128>(product) : -static_cast<Int128>(product);
}

// `digits` * 10^`exponent`, if that is within the limit on digits.
std::optional<Number> within_limit(Int128 digits, int exponent) {
  if (digits == 0) return Number{};
  if (exponent > 0) {
    const auto integer = exponent > kMaxDigits ? std::nullopt : checked_product(digits, kPowersOfTen128[exponent]);
    return integer ? within_limit(*integer, 0) : std::nullopt;
  }
  for (; magnitude(digits) >= magnitude(kPowersOfTen128[kMaxDigits]) || exponent < -kMaxDigits; ++exponent) {
    if (exponent == 0 || digits % 10 != 0) return std::nullopt;
    digits /= 10;
  }
  return make_exact_number(digits, -exponent);
}

// Calls `operation` with both numbers' digits at one scale; on overflow, once more without their trailing zeros.
template <typename Operation>
std::optional<Number> at_common_scale(const Number& a, const Number& b, Operation operation) {
  const auto attempt = [&](const Number& left, const Number& right) -> std::optional<Number> {
    const int scale = std::max(left.scale, right.scale);
    const auto x = digits_at_scale(left, scale);
    const auto y = digits_at_scale(right, scale);
    return x && y ? operation(*x, *y, scale) : std::nullopt;
  };
  const auto result = attempt(a, b);
  return result ? result : attempt(normalize_number(a), normalize_number(b));
}

Int128 drop_digits(Int128 digits, int count, Rounding rounding) {
  const bool all = count > kMaxDigits;
  const Int128 unit = kPowersOfTen128[std::min(count, kMaxDigits)];
  const bool narrow = fits_64_bits(digits) && count <= kMaxDecimal64Digits;
  const Int128 kept = narrow ? static_cast<int64_t>(digits) / kPowersOfTen64[count] : digits / unit;
  const Uint128 dropped = magnitude(digits - kept * unit);
  const int against_half = all ? -1 : compare_three_way(dropped, magnitude(unit / 2));
  bool away = false;
  switch (rounding) {
    case Rounding::half_up:
      away = against_half >= 0;
      break;
    case Rounding::half_even:
      away = against_half > 0 || (against_half == 0 && (kept & 1) != 0);
      break;
    case Rounding::floor:
    case Rounding::ceiling:
      away = dropped != 0 && (digits < 0) == (rounding == Rounding::floor);
      break;
    case Rounding::toward_zero:
      break;
  }
  return kept + (away ? compare_three_way<Int128>(digits, 0) : 0);
}

template <typename Real>
ShortestDigits shortest_digits_of(Real value) {
  if (value == 0) return {0, 0};
  const auto decimal = jkj::dragonbox::to_decimal(std::abs(value));
  const auto digits = static_cast<int64_t>(decimal.significand);
  return {value < 0 ? -digits : digits, decimal.exponent};
}

}  // namespace

int compare(const Number& a, const Number& b) {
  if (!a.exact || !b.exact) return compare(to_double(a), to_double(b));
  const int scale = std::max(a.scale, b.scale);
  const auto x = digits_at_scale(a, scale);
  const auto y = digits_at_scale(b, scale);
  if (x && y) return compare_three_way(*x, *y);
  return x ? compare_three_way<Int128>(0, b.digits)
           : compare_three_way<Int128>(a.digits, 0);  // the one that overflowed is larger
}

Number normalize_number(Number number) {
  const auto strip = [&](auto digits) {
    for (; number.scale > 0 && digits % 10 == 0; --number.scale) digits /= 10;
    number.digits = digits;
  };
  fits_64_bits(number.digits) ? strip(static_cast<int64_t>(number.digits)) : strip(number.digits);
  return number;
}

std::optional<Int128> digits_at_scale(const Number& number, int scale) {
  if (scale == number.scale) return number.digits;
  return checked_product(number.digits, kPowersOfTen128[scale - number.scale]);
}

double decimal_to_double(Int128 digits, int exponent) {
  if (magnitude(digits) < kMaxExactDoubleInteger &&
      static_cast<size_t>(std::abs(exponent)) < kPowersOfTenDouble.size()) {
    const auto integer = static_cast<double>(static_cast<int64_t>(digits));
    return exponent < 0 ? integer / kPowersOfTenDouble[-exponent] : integer * kPowersOfTenDouble[exponent];
  }
  std::array<char, 2 * kNumberCapacity> text{};
  char* end = print_decimal(text.data(), make_exact_number(digits));
  *end++ = 'e';
  end = print_integer(end, exponent);
  double value = 0;
  fast_float::from_chars(text.data(), end, value);
  return value;
}

ShortestDigits shortest_digits(double value) { return shortest_digits_of(value); }
ShortestDigits shortest_digits(float value) { return shortest_digits_of(value); }

Number negate_number(Number number) {
  number.digits = -number.digits;
  number.real = -number.real;
  return number;
}

std::optional<Number> add(const Number& a, const Number& b) {
  if (!a.exact || !b.exact) return make_double_number(to_double(a) + to_double(b));
  return at_common_scale(a, b, [](Int128 x, Int128 y, int scale) {
    Int128 sum = 0;
    return __builtin_add_overflow(x, y, &sum) ? std::nullopt : within_limit(sum, -scale);
  });
}

std::optional<Number> multiply(const Number& a, const Number& b) {
  if (!a.exact || !b.exact) return make_double_number(to_double(a) * to_double(b));
  if (const auto product = checked_product(a.digits, b.digits)) return within_limit(*product, -a.scale - b.scale);
  // The product may still fit once its trailing zeros are cancelled against the scale.
  std::array<Int128, 2> factors{a.digits, b.digits};
  int scale = a.scale + b.scale;
  for (; scale > 0; --scale) {
    Int128& even = factors[factors[0] % 2 == 0 ? 0 : 1];
    Int128& fivefold = factors[factors[0] % 5 == 0 ? 0 : 1];
    if (even % 2 != 0 || fivefold % 5 != 0) break;
    even /= 2;
    fivefold /= 5;
  }
  const auto product = checked_product(factors[0], factors[1]);
  return product ? within_limit(*product, -scale) : std::nullopt;
}

std::optional<Number> remainder(const Number& a, const Number& b) {
  if (!a.exact || !b.exact) return make_double_number(std::fmod(to_double(a), to_double(b)));
  return at_common_scale(a, b, [](Int128 x, Int128 y, int scale) { return within_limit(x % y, -scale); });
}

std::optional<Number> divide_to_integer(const Number& a, const Number& b) {
  if (!a.exact || !b.exact)
    return round_to_exact(make_double_number(to_double(a) / to_double(b)), 0, Rounding::toward_zero);
  return at_common_scale(a, b, [](Int128 x, Int128 y, int) { return within_limit(x / y, 0); });
}

std::optional<Number> round_number(const Number& number, int scale_limit, Rounding rounding) {
  if (number.exact) return round_to_exact(number, scale_limit, rounding);
  if (!std::isfinite(number.real)) return number;
  const auto [digits, exponent] = shortest_digits(number.real);
  if (-exponent <= scale_limit) return make_double_number(number.real + 0.0);  // adding zero drops the sign of -0.0
  return make_double_number(decimal_to_double(drop_digits(digits, -exponent - scale_limit, rounding), -scale_limit));
}

std::optional<Number> round_to_exact(const Number& number, int scale_limit, Rounding rounding) {
  Int128 digits = number.digits;
  int exponent = -number.scale;
  if (!number.exact) {
    if (!std::isfinite(number.real)) return std::nullopt;
    // An integral double has more digits than its shortest representation.
    if (std::abs(number.real) < 0x1p63 && number.real == std::trunc(number.real) && scale_limit == 0) {
      return make_exact_number(static_cast<int64_t>(number.real));
    }
    const ShortestDigits shortest = shortest_digits(number.real);
    digits = shortest.digits;
    exponent = shortest.exponent;
  }
  if (-exponent <= scale_limit) return within_limit(digits, exponent);
  return within_limit(drop_digits(digits, -exponent - scale_limit, rounding), -scale_limit);
}

}  // namespace hiveless
