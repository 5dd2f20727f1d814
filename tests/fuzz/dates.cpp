// Dates, and the numbers that they must be told from: what is read prints as text that reads the same.
#include <array>

#include "harness.hpp"
#include "types/date.hpp"
#include "types/number_text.hpp"

namespace hiveless {
namespace {

using Room = std::array<char, kNumberCapacity + kPadding>;

void fuzz_date(std::string_view text) {
  const std::optional<Time> time = parse_time(text);
  if (const auto quick = parse_usual_time(text)) require(time && time->seconds == *quick, "the quick path agrees");
  parse_time_of_day(text);
  parse_zone_offset(text);
  if (!time) {
    get_date_advice(text);
    return;
  }
  require(is_in_calendar(time->seconds), "a date is in the calendar");
  Room room{};
  const std::optional<Time> again = parse_time({room.data(), print_timestamp(room.data(), *time)});
  require(again && again->seconds == time->seconds && again->nanoseconds == time->nanoseconds, "a time reads back");
}

void fuzz_number(std::string_view text) {
  parse_double(text);
  parse_integer(text, 64);
  Number number;
  if (parse_number(text, number) == ParseStatus::none) {
    get_number_advice(text);
    return;
  }
  Room room{};
  if (number.exact) {
    Number again;
    const ParseStatus spelling = parse_number({room.data(), print_decimal(room.data(), number)}, again);
    require(spelling == ParseStatus::number && again.exact && compare(number, again) == 0, "a decimal reads back");
  } else {
    const std::optional<double> again = parse_double({room.data(), print_double(room.data(), number.real)});
    require(again && compare(number.real, *again) == 0, "a double reads back");
  }
}

}  // namespace

void fuzz(std::string_view input) {
  fuzz_date(input);
  fuzz_number(input);
}

}  // namespace hiveless
