#include "connectors/mysql/table_column.hpp"

#include <algorithm>
#include <climits>
#include <map>

#include "connectors/mysql/big_decimal.hpp"
#include "connectors/mysql/vector_text.hpp"
#include "connectors/sqoop/hex.hpp"
#include "formats/text.hpp"
#include "types/date.hpp"
#include "types/number_text.hpp"
#include "types/text_cursor.hpp"
#include "vector/null_marker.hpp"

namespace hiveless::mysql {
namespace {

constexpr std::string_view kNotNumber = "is not a number";
constexpr std::string_view kOutOfRange = "is out of range";
constexpr std::string_view kTooLong = "is too long";
constexpr std::string_view kLosesDigits = "would lose digits";

int get_integer_bits(const std::string& data_type) {
  static const std::map<std::string, int> bits = {
      {"tinyint", 8}, {"smallint", 16}, {"mediumint", 24}, {"int", 32}, {"bigint", 64}};
  const auto found = bits.find(data_type);
  return found == bits.end() ? 0 : found->second;
}

// Reads `enum('a','it''s')`.
std::vector<std::string> parse_members(std::string_view type) {
  std::vector<std::string> members;
  for (size_t at = type.find('\''); at != std::string::npos; at = type.find('\'', at + 1)) {
    std::string& member = members.emplace_back();
    for (++at; at + 1 < type.size() && (type[at] != '\'' || type[at + 1] == '\''); ++at) {
      const bool escaped = type[at] == '\\';
      if (escaped || type[at] == '\'') ++at;
      const size_t control = escaped ? std::string_view("nr0").find(type[at]) : std::string::npos;
      member += control == std::string::npos ? type[at] : "\n\r"[control];
    }
  }
  return members;
}

// The zero date, which the server accepts unless its sql_mode has NO_ZERO_DATE.
bool is_zero_date(std::string_view cell) {
  return cell.starts_with("0000-00-00") && cell.find_first_not_of("0-:. ") == std::string::npos;
}

// For text that parse_time() reads. The date's own dashes come within its first eight bytes.
bool has_zone(std::string_view time) { return time.find_first_of("+-zZuUgG", 8) != std::string::npos; }

}  // namespace

TableColumn::Category TableColumn::get_category(const std::string& data_type) {
  static const std::map<std::string, Category> categories = {
      {"char", Category::padded_text}, {"binary", Category::padded_bytes}, {"varbinary", Category::bytes},
      {"enum", Category::member},      {"set", Category::members},         {"bit", Category::bits},
      {"year", Category::year},        {"decimal", Category::decimal},     {"float", Category::float32},
      {"double", Category::float64},   {"date", Category::date},           {"datetime", Category::datetime},
      {"time", Category::time},        {"timestamp", Category::datetime},  {"vector", Category::vector},
  };
  if (const auto found = categories.find(data_type); found != categories.end()) return found->second;
  if (get_integer_bits(data_type) > 0) return Category::integer;
  for (const char* binary : {"blob", "geom", "point", "linestring", "polygon"}) {
    if (data_type.contains(binary)) return Category::bytes;
  }
  return Category::text;
}

TableColumn::TableColumn(ColumnMetadata metadata, CellFormat cell_format)
    : metadata_(std::move(metadata)),
      cell_format_(std::move(cell_format)),
      category_(get_category(metadata_.data_type)),
      length_(metadata_.length.empty() ? SIZE_MAX : std::stoull(metadata_.length)),
      scale_(metadata_.scale.empty() ? LONG_MAX : std::stol(metadata_.scale)) {
  if (category_ == Category::member || category_ == Category::members) members_ = parse_members(metadata_.column_type);
  if (category_ == Category::integer || category_ == Category::bits) {
    const Int128 values = Int128{1} << (category_ == Category::bits ? length_ : get_integer_bits(metadata_.data_type));
    min_value_ = category_ == Category::bits || metadata_.column_type.contains("unsigned") ? 0 : -values / 2;
    max_value_ = min_value_ + values - 1;
  } else if (category_ == Category::year) {
    min_value_ = 1901;
    max_value_ = 2155;
  }
}

bool TableColumn::is_positional_target() const { return !is_generated() && !metadata_.extra.contains("INVISIBLE"); }

LiteralKind TableColumn::get_literal_kind() const {
  if (category_ == Category::bits) return LiteralKind::bits;
  if (category_ == Category::vector) return LiteralKind::hex;
  if (category_ >= Category::integer && category_ <= Category::float64) return LiteralKind::number;
  const bool is_binary = category_ == Category::bytes || category_ == Category::padded_bytes;
  return is_binary && cell_format_.binary_as_hex ? LiteralKind::hex : LiteralKind::text;
}

bool TableColumn::is_null_cell(std::string_view cell) const {
  const sqoop::NullMarkers& markers = cell_format_.null_markers;
  if (!is_string()) return is_empty_or_null_marker(cell) || cell == markers.non_string_marker;
  return is_null_text(cell) || (has_custom_null_marker() && cell == markers.string_marker);
}

StringSpan TableColumn::convert_cells(StringSpan cells, SourceBatch& batch) const {
  const bool accepts_null = metadata_.nullable || metadata_.extra.contains("auto_increment");
  const std::span<std::string_view> converted_cells = batch.arena().allocate_array<std::string_view>(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    const ConvertedCell converted = !is_null_cell(cells[i]) ? convert_cell(cells[i], batch)
                                    : accepts_null          ? ConvertedCell{}
                                                            : ConvertedCell{{}, "is NULL"};
    converted_cells[i] = converted.text;
    if (converted.problem.empty()) continue;
    const std::string advice = "the table's column is " + metadata_.column_type + (accepts_null ? "" : " NOT NULL");
    batch.report_error(batch.rows()[i], {RowErrorKind::unwritable, name(), cells[i], converted.problem, advice});
  }
  return converted_cells;
}

TableColumn::ConvertedCell TableColumn::convert_cell(std::string_view cell, SourceBatch& batch) const {
  switch (category_) {
    case Category::text:
    case Category::padded_text:
      return convert_text(cell, batch);
    case Category::bytes:
    case Category::padded_bytes:
      return convert_bytes(cell, batch);
    case Category::member:
    case Category::members:
      return convert_members(cell);
    case Category::integer:
    case Category::bits:
    case Category::year:
      return convert_integer(cell, batch.arena());
    case Category::date:
    case Category::datetime:
      return convert_datetime(cell, batch.arena());
    case Category::time:
      return convert_time(cell);
    case Category::vector:
      return convert_vector(cell, batch);
    default:
      return convert_fractional(cell, batch.arena());
  }
}

TableColumn::ConvertedCell TableColumn::convert_text(std::string_view cell, SourceBatch& batch) const {
  if (batch.may_have_invalid_utf8() && !is_utf8(cell)) return {{}, "is not UTF-8"};
  if (cell.size() > length_ && count_characters(cell) > length_) return {{}, kTooLong};
  if (category_ == Category::padded_text && cell.ends_with(' ')) return {{}, "would lose its trailing spaces"};
  return {cell};
}

TableColumn::ConvertedCell TableColumn::convert_bytes(std::string_view cell, SourceBatch& batch) const {
  size_t size = cell.size();
  if (cell_format_.binary_as_hex) {
    const bool is_hex = cell.starts_with("0x") && size % 2 == 0 &&
                        cell.find_first_not_of("0123456789ABCDEFabcdef", 2) == std::string::npos;
    if (!is_hex) return {{}, "is not written like 0x00FF"};
    cell.remove_prefix(2);
    size = cell.size() / 2;
  } else if (batch.may_have_invalid_utf8() && !is_utf8(cell)) {
    return {{}, "is not UTF-8, so it needs --binary-as-hex"};
  }
  if (size > length_) return {{}, kTooLong};
  if (category_ == Category::padded_bytes && size < length_) return {{}, "would be padded with zero bytes"};
  return {cell};
}

TableColumn::ConvertedCell TableColumn::convert_members(std::string_view cell) const {
  if (category_ == Category::member) {
    return std::count(members_.begin(), members_.end(), cell) > 0 ? ConvertedCell{cell}
                                                                  : ConvertedCell{{}, "is not a member"};
  }
  for (size_t start = 0; !cell.empty() && start <= cell.size();) {
    const std::string_view item = cell.substr(start, cell.find(',', start) - start);
    if (std::count(members_.begin(), members_.end(), item) == 0) return {{}, "is not a list of members"};
    start += item.size() + 1;
  }
  return {cell};
}

TableColumn::ConvertedCell TableColumn::convert_integer(std::string_view cell, Arena& arena) const {
  Int128 value = 0;
  int64_t digits = 0;
  uint8_t scale = 0;
  if (read_plain_decimal(cell, digits, scale) && scale == 0 && cell.back() != '.' && (digits != 0 || cell[0] != '-')) {
    value = digits;
  } else {
    constexpr long kMaxDigits = 20;
    const auto number = BigDecimal::parse(is_word(cell, "true") ? "1" : is_word(cell, "false") ? "0" : cell);
    if (!number) return {{}, kNotNumber};
    if (number->get_fraction_digit_count() > 0) return {{}, "is not a whole number"};
    if (number->get_integer_digit_count() > kMaxDigits) return {{}, kOutOfRange};
    cell = arena.copy(number->to_plain_string());
    for (const char digit : cell.substr(number->negative ? 1 : 0)) value = value * 10 + (digit - '0');
    if (number->negative) value = -value;
  }
  const bool is_zero_year = category_ == Category::year && cell == "0000";
  return (value >= min_value_ && value <= max_value_) || is_zero_year ? ConvertedCell{cell}
                                                                      : ConvertedCell{{}, kOutOfRange};
}

TableColumn::ConvertedCell TableColumn::convert_fractional(std::string_view cell, Arena& arena) const {
  const std::optional<BigDecimal> number = BigDecimal::parse(cell);
  if (!number) return {{}, kNotNumber};
  if (number->get_fraction_digit_count() > scale_) return {{}, kLosesDigits};
  if (scale_ != LONG_MAX && number->get_integer_digit_count() > static_cast<long>(length_) - scale_)
    return {{}, kOutOfRange};
  if (number->negative && metadata_.column_type.contains("unsigned")) return {{}, kOutOfRange};
  // In SQL, a number with an exponent is a double.
  if (category_ == Category::decimal) return {arena.copy(number->to_plain_string())};
  const bool round_trips =
      category_ == Category::float32 ? number->round_trips_as<float>() : number->round_trips_as<double>();
  return round_trips ? ConvertedCell{cell} : ConvertedCell{{}, kLosesDigits};
}

TableColumn::ConvertedCell TableColumn::convert_datetime(std::string_view cell, Arena& arena) const {
  constexpr size_t kDateSize = 10;
  if ((cell.size() == kDateSize && cell[4] == '-' && parse_usual_time(cell)) || is_zero_date(cell)) return {cell};
  const std::optional<Time> time = parse_time(cell);
  if (!time) return {{}, "is not a date"};
  if (has_zone(cell)) return {{}, "would lose its time zone (a column declared timestamp is converted to UTC)"};
  if (category_ == Category::date && (second_of_day(time->seconds) != 0 || time->nanoseconds != 0)) {
    return {{}, "would lose its time of day"};
  }
  if (category_ == Category::datetime &&
      time->nanoseconds % kPowersOfTen64[kNanosecondDigits - std::min(scale_, 6L)] != 0) {
    return {{}, kLosesDigits};
  }
  std::array<char, kNumberCapacity> text{};
  const char* end =
      category_ == Category::date ? print_date(text.data(), time->seconds) : print_timestamp(text.data(), *time);
  return {arena.copy({text.data(), end})};
}

// A TIME is -838:59:59 to 838:59:59. The server would read a bare 1030 as 00:10:30.
TableColumn::ConvertedCell TableColumn::convert_time(std::string_view cell) const {
  TextCursor text{cell};
  int part = 0;
  text.take("-");
  const auto take_minutes_or_seconds = [&] { return text.take(":") && text.take_number(2, 2, part) && part < 60; };
  const bool well_formed = text.take_number(1, 3, part) && take_minutes_or_seconds() &&
                           (text.done() || (take_minutes_or_seconds() && (text.done() || text.take("."))));
  if (!well_formed || text.digits_ahead() != text.rest.size()) return {{}, "is not a time such as 10:30:00"};
  const size_t fraction = text.rest.find_last_not_of('0') + 1;
  return static_cast<long>(fraction) > scale_ ? ConvertedCell{{}, kLosesDigits} : ConvertedCell{cell};
}

TableColumn::ConvertedCell TableColumn::convert_vector(std::string_view cell, SourceBatch& batch) const {
  if (cell_format_.binary_as_hex && !cell.starts_with('[')) return convert_bytes(cell, batch);
  const std::expected<std::string, std::string_view> bytes = parse_vector(cell);
  if (!bytes) return {{}, bytes.error()};
  if (bytes->size() > length_) return {{}, kTooLong};
  return {sqoop::encode_hex(*bytes, batch.arena()).substr(2)};
}

}  // namespace hiveless::mysql
