// A decimal number of any precision: a DECIMAL column holds 65 digits, and a Number only 38.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hiveless::mysql {

// `digits` * 10^`exponent`. The digits neither start nor end with a zero, so zero has none.
struct BigDecimal {
  bool negative = false;
  std::string digits;
  long exponent = 0;

  // Reads `-12`, `+1.50`, `.5` or `1e3`.
  static std::optional<BigDecimal> parse(std::string_view text);

  long get_integer_digit_count() const { return std::max(static_cast<long>(digits.size()) + exponent, 0L); }
  long get_fraction_digit_count() const { return std::max(-exponent, 0L); }

  // Without an exponent.
  std::string to_plain_string() const;

  // Whether the nearest float or double prints as these digits.
  template <typename Binary>
  bool round_trips_as() const;

  bool operator==(const BigDecimal&) const = default;
};

}  // namespace hiveless::mysql
