#include "types/interval.hpp"

#include "types/date.hpp"
#include "types/number_text.hpp"
#include "types/text_cursor.hpp"

namespace hiveless {

std::optional<Number> parse_interval(std::string_view text, LogicalType type) {
  TextCursor cursor{text};
  const bool is_negative = cursor.take("-");
  if (!is_negative) cursor.take("+");
  int leading = 0;
  if (!cursor.take_number(1, 9, leading)) return std::nullopt;
  Number amount = make_exact_number(leading);
  // Reads a field that counts up to `limit` units of the previous one.
  const auto take_field = [&](std::string_view separator, int limit) {
    int value = 0;
    if (!cursor.take(separator) || !cursor.take_number(1, 9, value) || value >= limit) return false;
    amount.digits = amount.digits * limit + value;
    return true;
  };
  if (type.id == TypeId::interval_year_month) {
    if (!take_field("-", 12)) return std::nullopt;
  } else {
    if (!take_field(" ", 24) || !take_field(":", 60) || !take_field(":", 60)) return std::nullopt;
    if (cursor.rest.starts_with('.')) {
      amount.scale = std::min<size_t>(TextCursor{cursor.rest.substr(1)}.digits_ahead(), kNanosecondDigits);
      if (!take_field(".", static_cast<int>(kPowersOfTen64[amount.scale]))) return std::nullopt;
    }
  }
  if (!cursor.done()) return std::nullopt;
  return is_negative ? negate_number(amount) : amount;
}

char* print_interval(char* to, const Number& amount, LogicalType type) {
  if (amount.digits < 0) *to++ = '-';
  const Time time = number_to_time(amount.digits < 0 ? negate_number(amount) : amount);
  if (type.id == TypeId::interval_year_month) {
    return print_unsigned(store(print_unsigned(to, time.seconds / 12), '-'), time.seconds % 12);
  }
  to = print_unsigned(to, time.seconds / kSecondsPerDay);
  to = print_unsigned(store(to, ' '), time.seconds / 3600 % 24, 2);
  to = print_unsigned(store(to, ':'), time.seconds / 60 % 60, 2);
  to = print_unsigned(store(to, ':'), time.seconds % 60, 2);
  return print_unsigned(store(to, '.'), time.nanoseconds, kNanosecondDigits);
}

}  // namespace hiveless
