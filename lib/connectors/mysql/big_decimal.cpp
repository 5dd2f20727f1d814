#include "connectors/mysql/big_decimal.hpp"

#include <charconv>
#include <limits>

#include "common/format.hpp"
#include "types/decimal_parts.hpp"
#include "types/text_cursor.hpp"

namespace hiveless::mysql {

std::optional<BigDecimal> BigDecimal::parse(std::string_view text) {
  const DecimalParts parts(text);
  if (!parts.has_digits) return std::nullopt;
  BigDecimal number{parts.negative, std::string(parts.whole).append(parts.fraction),
                    -static_cast<long>(parts.fraction.size())};
  TextCursor cursor{parts.rest};
  if (cursor.take_word("e")) {
    const bool is_negative = !cursor.take("+") && cursor.take("-");
    int exponent = 0;
    if (!cursor.take_number(1, 9, exponent)) return std::nullopt;
    number.exponent += is_negative ? -exponent : exponent;
  }
  if (!cursor.done()) return std::nullopt;

  const size_t last = number.digits.find_last_not_of('0');
  if (last == std::string::npos) return BigDecimal();
  number.exponent += static_cast<long>(number.digits.size() - last - 1);
  number.digits.resize(last + 1);
  number.digits.erase(0, number.digits.find_first_not_of('0'));
  return number;
}

std::string BigDecimal::to_plain_string() const {
  const size_t fraction = get_fraction_digit_count();
  std::string text = digits;
  if (exponent > 0) text.append(exponent, '0');
  if (text.size() <= fraction) text.insert(0, fraction + 1 - text.size(), '0');
  if (fraction > 0) text.insert(text.size() - fraction, 1, '.');
  return negative ? '-' + text : text;
}

template <typename Binary>
bool BigDecimal::round_trips_as() const {
  using Limits = std::numeric_limits<Binary>;
  if (digits.size() <= Limits::digits10 && std::abs(exponent) < Limits::max_exponent10 - Limits::max_digits10)
    return true;
  const std::string text = format_text("{}{}e{}", negative ? "-" : "", digits, exponent);
  Binary nearest = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), nearest).ec != std::errc()) return false;
  // Programs print either the fewest digits that identify a value, or a fixed number of them.
  return parse(format_text("{}", nearest)) == *this ||
         parse(format_text("{:.{}e}", static_cast<double>(nearest), digits.size() - 1)) == *this;
}

template bool BigDecimal::round_trips_as<float>() const;
template bool BigDecimal::round_trips_as<double>() const;

}  // namespace hiveless::mysql
