#include "functions/decimal/rounded_arithmetic.hpp"

#include <boost/multiprecision/cpp_int.hpp>

namespace hiveless {
namespace {

// Holds 38 digits that are shifted by 76 more.
using WideInteger = boost::multiprecision::int512_t;

template <typename Integer>
Integer shift_left_digits(Integer value, int digit_count) {
  for (; digit_count > 0; digit_count -= kMaxDigits) value *= kPowersOfTen128[std::min(digit_count, kMaxDigits)];
  return value;
}

// Returns `numerator` * 10^`exponent` / `denominator` as the digits of a number with `scale`.
template <typename Integer>
std::optional<Number> divide_half_up(Integer numerator, Integer denominator, int exponent, int scale) {
  const bool is_negative = (numerator < 0) != (denominator < 0);
  numerator = shift_left_digits<Integer>(numerator < 0 ? -numerator : numerator, exponent);
  denominator = shift_left_digits<Integer>(denominator < 0 ? -denominator : denominator, -exponent);
  const Integer quotient = (numerator + denominator / 2) / denominator;
  if (quotient >= kPowersOfTen128[kMaxDigits]) return std::nullopt;
  const auto digits = static_cast<Int128>(quotient);
  return make_exact_number(is_negative ? -digits : digits, scale);
}

}  // namespace

std::optional<Number> compute_rounded(char symbol, const Number& a, const Number& b, int scale) {
  if (symbol == '/') {
    if (b.digits == 0) return std::nullopt;
    const int exponent = scale + b.scale - a.scale;
    const bool is_narrow = std::abs(exponent) < kMaxDigits &&
                           magnitude(a.digits) < magnitude(kPowersOfTen128[kMaxDigits - std::max(exponent, 0)]) &&
                           magnitude(b.digits) < magnitude(kPowersOfTen128[kMaxDigits + std::min(exponent, 0)]);
    return is_narrow ? divide_half_up<Int128>(a.digits, b.digits, exponent, scale)
                     : divide_half_up<WideInteger>(a.digits, b.digits, exponent, scale);
  }
  const Number right = symbol == '-' ? negate_number(b) : b;
  if (const auto exact = symbol == '*' ? multiply(a, right) : add(a, right)) {
    return round_to_exact(*exact, scale, Rounding::half_up);
  }
  if (symbol == '*') {
    return divide_half_up<WideInteger>(WideInteger(a.digits) * b.digits, 1, scale - a.scale - b.scale, scale);
  }
  const int common_scale = std::max(a.scale, b.scale);
  const WideInteger sum = shift_left_digits<WideInteger>(a.digits, common_scale - a.scale) +
                          shift_left_digits<WideInteger>(right.digits, common_scale - b.scale);
  return divide_half_up<WideInteger>(sum, 1, scale - common_scale, scale);
}

}  // namespace hiveless
