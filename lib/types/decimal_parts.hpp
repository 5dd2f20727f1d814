// The syntax of a decimal number of any length.
#pragma once

#include <algorithm>
#include <string_view>

#include "types/digits.hpp"
#include "types/number.hpp"

namespace hiveless {

// `[sign]whole[.fraction]`, and what follows it.
struct DecimalParts {
  bool negative = false;
  bool has_digits = false;
  std::string_view whole;     // without leading zeros
  std::string_view fraction;  // without trailing zeros
  std::string_view rest;

  explicit DecimalParts(std::string_view text) : negative(text.starts_with('-')), rest(text) {
    if (negative || rest.starts_with('+')) rest.remove_prefix(1);
    whole = take_digits();
    if (rest.starts_with('.')) {
      rest.remove_prefix(1);
      fraction = take_digits();
    }
    has_digits = !whole.empty() || !fraction.empty();
    while (whole.starts_with('0')) whole.remove_prefix(1);
    while (fraction.ends_with('0')) fraction.remove_suffix(1);
  }

  std::string_view take_digits() {
    const std::string_view digits(rest.begin(), std::find_if_not(rest.begin(), rest.end(), is_digit));
    rest.remove_prefix(digits.size());
    return digits;
  }

  Int128 signed_value(std::string_view first, std::string_view second = {}) const {
    Int128 value = 0;
    for (const char digit : first) value = value * 10 + (digit - '0');
    for (const char digit : second) value = value * 10 + (digit - '0');
    return negative ? -value : value;
  }
};

}  // namespace hiveless
