// Parses dates and times, and gives advice on unsupported formats.
#include "types/date.hpp"
#include "types/text_cursor.hpp"

namespace hiveless {
namespace {

// The parsed fields, not yet validated.
struct TimeFields {
  CivilDate date{1970, 1, 1};
  int hour = 0;
  int minute = 0;
  int second = 0;
  int nanoseconds = 0;
  int zone_offset = 0;

  std::optional<Time> resolve() const {
    const auto local = civil_seconds(date, hour, minute, second);
    if (!local || !is_in_calendar(*local - zone_offset)) return std::nullopt;
    return Time{*local - zone_offset, static_cast<uint32_t>(nanoseconds)};
  }
};

bool take_separated_date(TextCursor& text, CivilDate& date) {
  if (!text.take_number(4, 4, date.year)) return false;
  if (text.take("年")) {
    if (!text.take_number(1, 2, date.month) || !text.take("月") || !text.take_number(1, 2, date.day)) return false;
    return text.take("日") || text.take("号") || text.done();
  }
  const std::string_view separator = text.rest.substr(0, 1);
  return (text.take("-") || text.take("/") || text.take(".")) && text.take_number(1, 2, date.month) &&
         text.take(separator) && text.take_number(1, 2, date.day) && text.digits_ahead() == 0;
}

bool take_fraction(TextCursor& text, TimeFields& time) {
  if (!text.take(".") && !text.take(",")) return true;
  const size_t digits = text.digits_ahead();
  if (digits > kNanosecondDigits || !text.take_number(1, kNanosecondDigits, time.nanoseconds)) return false;
  time.nanoseconds *= static_cast<int>(kPowersOfTen64[kNanosecondDigits - digits]);
  return true;
}

bool take_clock(TextCursor& text, TimeFields& time) {
  const size_t digits = text.digits_ahead();
  if (!text.take_number(1, 2, time.hour)) return false;
  if (digits == 4) return text.take_number(2, 2, time.minute);
  if (digits == 6) {
    return text.take_number(2, 2, time.minute) && text.take_number(2, 2, time.second) && take_fraction(text, time);
  }
  if (text.take("时") || text.take("点")) {
    if (!text.take_number(1, 2, time.minute)) return true;
    return text.take("分") && (!text.take_number(1, 2, time.second) || text.take("秒"));
  }
  if (!text.take(":")) return true;
  if (!text.take_number(1, 2, time.minute)) return false;
  return !text.take(":") || (text.take_number(1, 2, time.second) && take_fraction(text, time));
}

// The time of day, with any AM or PM marker and any zone, to the end of the text.
bool take_time(TextCursor& text, TimeFields& time) {
  bool morning = text.take("上午");
  bool afternoon = !morning && text.take("下午");
  text.skip_spaces();
  if (!take_clock(text, time)) return false;
  text.skip_spaces();
  if (!text.done() && !morning && !afternoon) {
    morning = text.take_word("am");
    afternoon = !morning && text.take_word("pm");
    text.skip_spaces();
  }
  if (morning || afternoon) {
    if (time.hour > 12) return false;
    time.hour = time.hour % 12 + (afternoon ? 12 : 0);
  }
  const auto offset = text.done() ? 0 : parse_zone_offset(text.rest);
  time.zone_offset = offset.value_or(0);
  return offset.has_value();
}

std::optional<TimeFields> parse_time_fields(std::string_view input) {
  TextCursor text{trim_text(input)};
  TimeFields time;
  const size_t digits = text.digits_ahead();
  // Ten or twelve digits that start otherwise are more likely a Unix time or an id.
  const bool recent = text.rest.starts_with("19") || text.rest.starts_with("20");
  if (digits == 8 || digits == 14 || (recent && (digits == 10 || digits == 12))) {
    text.take_number(4, 4, time.date.year);
    text.take_number(2, 2, time.date.month);
    text.take_number(2, 2, time.date.day);
  } else if (digits != 4 || !take_separated_date(text, time.date)) {
    return std::nullopt;
  }
  if (text.done()) return time;
  if (!text.skip_spaces()) text.take("T");
  return take_time(text, time) ? std::optional(time) : std::nullopt;
}

}  // namespace

std::optional<Time> parse_time(std::string_view text) {
  const auto spelled = parse_time_fields(text);
  return spelled ? spelled->resolve() : std::nullopt;
}

std::optional<Time> parse_time_of_day(std::string_view text) {
  TextCursor cursor{trim_text(text)};
  TimeFields time;
  if (cursor.digits_ahead() > 2 || text.find(':') == std::string_view::npos) return std::nullopt;
  return take_time(cursor, time) ? time.resolve() : std::nullopt;
}

std::optional<int> parse_zone_offset(std::string_view text) {
  TextCursor cursor{text};
  const bool named = cursor.take_word("z") || cursor.take_word("utc") || cursor.take_word("gmt");
  if (named && cursor.done()) return 0;
  const bool west = cursor.take("-");
  int hours = 0;
  int minutes = 0;
  if ((!west && !cursor.take("+")) || !cursor.take_number(1, 2, hours)) return std::nullopt;
  if ((cursor.take(":") || !cursor.done()) && !cursor.take_number(2, 2, minutes)) return std::nullopt;
  if (!cursor.done() || hours > 18 || minutes > 59) return std::nullopt;
  return (west ? -60 : 60) * (hours * 60 + minutes);
}

std::string_view get_date_advice(std::string_view text) {
  const TextCursor cursor{trim_text(text)};
  const size_t digits = cursor.digits_ahead();
  if (digits == cursor.rest.size() && (digits == 9 || digits == 10 || digits == 13)) {
    return "if it is a Unix time, use from_unixtime(x), or from_unixtime(x div 1000) for milliseconds";
  }
  if (parse_time_fields(text)) return "there is no such day or time";
  if (has_full_width_digit(text)) {
    return "its digits are full-width: convert them with translate(x, '０１２３４５６７８９', '0123456789')";
  }
  if (std::none_of(text.begin(), text.end(), is_digit)) return "if it marks a missing value, name it with --null-value";
  if (digits <= 2) {
    return "dates are read year first, since day first and month first look alike: say which it is, as in "
           "from_unixtime(unix_timestamp(x, 'dd/MM/yyyy'))";
  }
  return "dates are read year first, as 2014-12-09, 2014/12/9, 20141209 or 2014年12月9日, with an optional time; "
         "unix_timestamp(x, PATTERN) reads other spellings";
}

}  // namespace hiveless
