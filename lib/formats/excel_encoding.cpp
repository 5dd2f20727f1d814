#include "formats/excel_encoding.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "common/simd.hpp"
#include "types/digits.hpp"
#include "vector/conversion.hpp"

namespace hiveless {
namespace {

constexpr size_t kExcelSignificantDigits = 15;

bool starts_with_formula_sign(std::string_view text) {
  constexpr std::array<std::string_view, 8> kSigns{"=", "+", "-", "@", "＝", "＋", "－", "＠"};
  return std::ranges::any_of(kSigns, [&](std::string_view sign) { return text.starts_with(sign); });
}

std::string_view skip_leading_bytes(std::string_view text, std::string_view bytes) {
  return text.substr(std::min(text.find_first_not_of(bytes), text.size()));
}

// Whether converting the text of a number would drop leading zeros, round its integer part, or, in a declared string
// such as `12E3`, apply an exponent.
bool loses_digits_as_number(std::string_view number, LogicalType type) {
  const std::string_view digits = skip_leading_bytes(number, " +-");
  const size_t integer_digit_count = std::min(digits.find_first_not_of("0123456789"), digits.size());
  return integer_digit_count > kExcelSignificantDigits || (integer_digit_count > 1 && digits[0] == '0') ||
         (type.id == TypeId::string && digits.find_first_of("eE") != std::string_view::npos);
}

// A branch-free filter without false negatives for needs_text_prefix().
bool may_need_text_prefix(std::string_view cell, bool is_string) {
  constexpr uint8_t kFullWidthLeadByte = 0xEF;
  const auto first = static_cast<uint8_t>(*cell.data());
  const bool is_long_integer = (cell.size() > kExcelSignificantDigits) &
                               ((non_digits(load_digits(cell.data())) | non_digits(load_digits(cell.data() + 8))) == 0);
  return (first <= '-') | (first == '=') | (first == '@') | (first == kFullWidthLeadByte) | is_long_integer |
         ((first == '0') & is_digit(cell.data()[1])) | (is_string & is_digit(static_cast<char>(first)));
}

bool needs_text_prefix(std::string_view cell, LogicalType type) {
  const std::string_view text = skip_leading_bytes(cell, " ");
  if (text.empty()) return false;
  if (std::string_view("\t\r\n").contains(text[0])) return true;
  const bool loses_digits = loses_digits_as_number(text, type);
  // Integers are tested separately because is_number() need not accept any number of digits.
  if (loses_digits && skip_leading_bytes(trim_text(text), "0123456789").empty()) return true;
  return starts_with_formula_sign(text) ? loses_digits || !is_number(cell) : loses_digits && is_number(cell);
}

std::string_view escape_embedded_formulas(std::string_view cell, std::string_view delimiters, Arena& arena) {
  char* const start = arena.allocate_for_copies(2 * cell.size());
  char* end = start;
  size_t content_index = 0;  // of the first byte after the last delimiter that a spreadsheet does not skip
  for (size_t i = 0; i < cell.size(); ++i) {
    *end++ = cell[i];
    if (!delimiters.contains(cell[i])) continue;
    if (content_index <= i) content_index = std::min(cell.find_first_not_of(" \t\"", i + 1), cell.size());
    if (starts_with_formula_sign(cell.substr(content_index))) *end++ = '\'';
  }
  return {start, end};
}

}  // namespace

void escape_excel_cells(std::span<std::string_view> cells, LogicalType type, char separator, Arena& arena) {
  if (type.id == TypeId::floating) return;
  for (std::string_view& cell : cells) {
    if (!may_need_text_prefix(cell, type.id == TypeId::string) || !needs_text_prefix(cell, type)) continue;
    char* start = arena.allocate_for_copies(cell.size() + 1);
    cell = {start, copy_padded(store(start, '\''), cell)};
  }
  if (is_numeric(type)) return;
  // A spreadsheet that splits on `separator` honors the quotes around it.
  std::string delimiters = ",;\t\n\r";
  std::erase(delimiters, separator);
  const auto has_delimiter = arena.allocate_zeroed(cells.size());
  if (!mark_cells_holding(cells, {delimiters}, has_delimiter)) return;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (has_delimiter[i] != 0) cells[i] = escape_embedded_formulas(cells[i], delimiters, arena);
  }
}

void escape_signed_excel_lines(std::span<const std::string_view> first_cells, Buffer& text, size_t start) {
  const auto is_signed = [](std::string_view cell) { return cell.starts_with('-') || cell.starts_with('+'); };
  if (std::ranges::none_of(first_cells, is_signed)) return;
  const std::string lines(text.view().substr(start));
  text.truncate(start);
  for (std::string_view remaining = lines; !remaining.empty();) {
    const std::string_view line = remaining.substr(0, std::min(remaining.find('\n'), remaining.size() - 1) + 1);
    remaining.remove_prefix(line.size());
    if (is_signed(line) && line.find_first_of("(|![") != std::string_view::npos) text.put(' ');
    text.append(line);
  }
}

}  // namespace hiveless
