#include "types/decimal_digits.hpp"

#include <cmath>
#include <tuple>

#include "types/number_text.hpp"

namespace hiveless {
namespace {

// `text` is digits with an optional point; other characters are skipped.
DecimalDigits collect_decimal_digits(std::string_view text, int exponent) {
  DecimalDigits result{text.contains('-'), exponent, {}};
  bool is_fraction = false;
  for (const char c : text) {
    is_fraction = is_fraction || c == '.';
    if (!is_digit(c)) continue;
    if (c != '0' || !result.digits.empty()) result.digits += c;
    if (result.digits.empty() == is_fraction) result.exponent += is_fraction ? -1 : 1;
  }
  result.digits.erase(result.digits.find_last_not_of('0') + 1);
  return result.digits.empty() ? DecimalDigits{} : result;
}

}  // namespace

DecimalDigits get_decimal_digits(double value) {
  if (!std::isfinite(value)) return {value < 0, std::isnan(value) ? INT32_MAX : INT32_MAX - 1, "1"};
  const auto [digits, exponent] = shortest_digits(value);
  return collect_decimal_digits(std::to_string(digits), exponent);
}

DecimalDigits get_decimal_digits(std::string_view text) {
  Number number;
  const bool is_double = parse_number(text, number) == ParseStatus::number && !number.exact;
  return is_double ? get_decimal_digits(number.real) : collect_decimal_digits(text, 0);
}

int compare_number_texts(std::string_view a, std::string_view b) {
  const DecimalDigits x = get_decimal_digits(a);
  const DecimalDigits y = get_decimal_digits(b);
  const auto get_sign = [](const DecimalDigits& number) {
    return number.digits.empty() ? 0 : number.is_negative ? -1 : 1;
  };
  if (get_sign(x) != get_sign(y)) return compare_three_way(get_sign(x), get_sign(y));
  return get_sign(x) * compare_three_way(std::tie(x.exponent, x.digits), std::tie(y.exponent, y.digits));
}

}  // namespace hiveless
