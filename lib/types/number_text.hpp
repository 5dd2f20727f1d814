// Parses and formats numbers.
#pragma once

#include <string_view>

#include "types/digits.hpp"
#include "types/number.hpp"

namespace hiveless {

enum class ParseStatus : uint8_t {
  none,
  number,
  too_long,  // a number of more than kMaxDigits digits, read as a double
};

// Reads a number by the rules for untyped text. One with an exponent, NaN and Infinity are doubles.
ParseStatus parse_number(std::string_view text, Number& number);

// As Java reads a double, which also allows `1.5d` and `0x1p3`.
std::optional<double> parse_double(std::string_view text);

// As Hive reads an integer of this many bits: no spaces and no exponent, but a fraction is truncated.
struct ParsedInteger {
  int64_t value;
  bool had_fraction;
};
std::optional<ParsedInteger> parse_integer(std::string_view text, int bits);

inline bool fits_bits(int64_t value, int bits) { return static_cast<uint64_t>(value >> (bits - 1)) + 1 <= 1; }

// Returns why the text is not a number, and how to fix it.
std::string_view get_number_advice(std::string_view text);

// Each print function may write this many bytes, and returns the end of its text.
inline constexpr size_t kNumberCapacity = 96;

// For a value or a `min_digits` of more than eight digits.
char* print_long_unsigned(char* to, uint64_t value, int min_digits);

inline char* print_unsigned(char* to, uint64_t value, int min_digits = 1) {
  if (value >= uint64_t{kPowersOfTen64[8]} || min_digits > 8) return print_long_unsigned(to, value, min_digits);
  const uint64_t word = split_digits(value);
  const int zeros = std::countr_zero(word | uint64_t{1} << (64 - 8 * std::max(min_digits, 1))) / 8;
  return store(to, word >> (8 * zeros) | kZeroCharacters) - zeros;
}

inline char* print_integer(char* to, int64_t value) {
  *to = '-';
  return print_unsigned(to + static_cast<int>(value < 0), value < 0 ? 0 - static_cast<uint64_t>(value) : value);
}

// With at least `min_scale` digits after the point, and no other trailing zeros.
char* print_decimal(char* to, const Number& exact, int min_scale = 0);

// Smaller doubles print with an exponent.
inline constexpr double kMinPlainDouble = 1e-7;

// In the fewest digits that read back as the same double, or as the same float.
char* print_double(char* to, double value, bool as_float = false);

}  // namespace hiveless
