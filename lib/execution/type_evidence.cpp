#include "execution/type_evidence.hpp"

#include <algorithm>

#include "types/number_text.hpp"
#include "types/text.hpp"

namespace hiveless {
namespace {

constexpr size_t kDigitsOfDouble = 15;

// Whether the cell starts like the pattern, in which 0 stands for any digit.
bool starts_like(std::string_view cell, std::string_view pattern) {
  const auto fits = [](char expected, char found) { return expected == '0' ? is_digit(found) : found == expected; };
  return cell.size() >= pattern.size() && std::equal(pattern.begin(), pattern.end(), cell.begin(), fits);
}

bool is_hive_date(std::string_view cell) {
  return cell.size() <= 10 && starts_like(cell, "0000-0") &&
         cell.find_first_not_of("0123456789-") == std::string_view::npos;
}

bool is_hive_timestamp(std::string_view cell) {
  constexpr std::string_view kPattern = "0000-00-00 00:00:00";
  return starts_like(cell, kPattern) &&
         cell.find_first_not_of("0123456789.", kPattern.size()) == std::string_view::npos;
}

}  // namespace

TypeEvidence::Reading TypeEvidence::add(std::string_view cell) {
  traits_ |= kValue;
  if (!has(kNotBoolean) && !is_word(cell, "true") && !is_word(cell, "false")) traits_ |= kNotBoolean;
  Reading reading;
  if (are_all_numbers()) reading.number = add_number(cell);
  if (are_all_times()) reading.time = add_time(cell);
  return reading;
}

std::optional<Number> TypeEvidence::add_number(std::string_view cell) {
  Number number;
  const ParseStatus spelling = parse_number(cell, number);
  if (spelling == ParseStatus::none) {
    traits_ |= kNotNumber;
    return std::nullopt;
  }
  const std::string_view digits = cell.substr(cell.starts_with('-') ? 1 : 0);
  const bool has_leading_zero = digits.size() > 1 && digits[0] == '0' && is_digit(digits[1]);
  if (spelling == ParseStatus::too_long || has_leading_zero || cell[0] == '+' || trim_text(cell).size() < cell.size()) {
    traits_ |= kCode;
  } else if (!number.exact) {
    traits_ |= kDouble;
  } else {
    const size_t point = std::min(digits.find('.'), digits.size());
    whole_digits_ = std::max(whole_digits_, point);
    if (point < digits.size()) fraction_digits_ = std::max(fraction_digits_, digits.size() - point - 1);
    const auto fits = [&](int bits) {
      return fits_64_bits(number.digits) && fits_bits(static_cast<int64_t>(number.digits), bits);
    };
    while (integer_bits_ <= 64 && !fits(integer_bits_)) integer_bits_ *= 2;
  }
  return number;
}

std::optional<Number> TypeEvidence::add_time(std::string_view cell) {
  const std::optional<int64_t> usual = parse_usual_time(cell);
  const std::optional<Time> time = usual ? Time{*usual} : parse_time(cell);
  if (!time) {
    traits_ |= kNotTime;
    return std::nullopt;
  }
  const bool is_timestamp = is_hive_timestamp(cell);
  if (is_timestamp || second_of_day(time->seconds) != 0 || time->nanoseconds != 0) traits_ |= kTimeOfDay;
  if (!is_timestamp) traits_ |= kNotHiveTimestamp;
  if (is_timestamp || !is_hive_date(cell)) traits_ |= kNotHiveDate;
  return time_to_number(*time);
}

void TypeEvidence::merge(const TypeEvidence& other) {
  traits_ |= other.traits_;
  whole_digits_ = std::max(whole_digits_, other.whole_digits_);
  fraction_digits_ = std::max(fraction_digits_, other.fraction_digits_);
  integer_bits_ = std::max(integer_bits_, other.integer_bits_);
}

LogicalType TypeEvidence::number_type() const {
  if (has(kCode)) return kStringType;
  const size_t digits = std::max<size_t>(whole_digits_ + fraction_digits_, 1);
  if (has(kDouble) || digits > kMaxDigits) return whole_digits_ <= kDigitsOfDouble ? kDoubleType : kStringType;
  if (fraction_digits_ == 0 && integer_bits_ <= 64)
    return {.id = TypeId::integer, .bits = static_cast<uint8_t>(integer_bits_)};
  return {
      .id = TypeId::decimal, .scale = static_cast<uint8_t>(fraction_digits_), .length = static_cast<uint16_t>(digits)};
}

LogicalType TypeEvidence::narrowest() const {
  if (!has(kValue)) return kStringType;
  if (!has(kNotBoolean)) return kBooleanType;
  if (are_all_numbers()) return number_type();
  if (are_all_times()) return has(kTimeOfDay) ? kTimestampType : kDateType;
  return kStringType;
}

LogicalType TypeEvidence::narrowest_for_hive() const {
  const LogicalType type = narrowest();
  return is_time(type) && has(type.id == TypeId::date ? kNotHiveDate : kNotHiveTimestamp) ? kStringType : type;
}

}  // namespace hiveless
