// Numbers of any length as digit strings, so that those beyond kMaxDigits can be ordered exactly.
#pragma once

#include <string>
#include <string_view>

#include "types/number.hpp"

namespace hiveless {

// The value is 0.`digits` * 10^`exponent`. Infinity and NaN have exponents above those of all finite numbers.
struct DecimalDigits {
  bool is_negative = false;
  int32_t exponent = 0;
  std::string digits;  // without leading or trailing zeros; empty for zero
};

// A double has the digits that it prints with.
DecimalDigits get_decimal_digits(double value);
// `text` must be a number by the rules for undeclared cells.
DecimalDigits get_decimal_digits(std::string_view text);

// Whether `text`, which is a number, may have more digits than a Number holds.
inline bool may_exceed_max_digits(std::string_view text) { return text.size() > kMaxDigits; }

// Compares two numbers by all their digits. Returns -1, 0 or 1.
int compare_number_texts(std::string_view a, std::string_view b);

}  // namespace hiveless
