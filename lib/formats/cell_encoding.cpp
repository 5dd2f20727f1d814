#include "formats/cell_encoding.hpp"

#include <algorithm>

#include "common/search.hpp"
#include "common/simd.hpp"
#include "formats/excel_encoding.hpp"
#include "formats/text.hpp"
#include "formats/workbook/workbook_cells.hpp"
#include "types/json_text.hpp"
#include "vector/conversion.hpp"

namespace hiveless {
namespace {

using MutableStringSpan = std::span<std::string_view>;

// In a key of several cells, this byte, which UTF-8 never uses, precedes 0xFE for the separator or itself for itself.
constexpr char kKeyEscape = '\xFF';
constexpr char kKeyEscapedSeparator = '\xFE';

template <typename Change>
void transform_cells_containing(ByteSet set, MutableStringSpan cells, Arena& arena, const Change& change) {
  const auto found = arena.allocate_zeroed(cells.size());
  if (!mark_cells_holding(cells, set, found)) return;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (found[i] != 0) change(i);
  }
}

// In a key, `\N` is a NULL string. A value that consists of any number of kKeyEscape and `\N` gets one more kKeyEscape.
bool resembles_null_key(std::string_view cell) {
  return cell.size() >= 2 && is_null_marker({cell.end() - 2, 2}) &&
         cell.find_first_not_of(kKeyEscape) == cell.size() - 2;
}

void escape_null_key_values(MutableStringSpan cells, const uint8_t* nulls, Arena& arena) {
  for (size_t i = 0; i < cells.size(); ++i) {
    if (!resembles_null_key(cells[i]) || (nulls != nullptr && nulls[i] != 0)) continue;
    char* start = arena.allocate_for_copies(cells[i].size() + 1);
    cells[i] = {start, copy_padded(store(start, kKeyEscape), cells[i])};
  }
}

void encode_nulls(Format format, const Field& field, MutableStringSpan cells, const uint8_t* nulls) {
  const bool is_string = is_string_or_binary(field.type);
  if (format == Format::hive && !is_string) {
    std::ranges::replace_if(cells, &std::string_view::empty, kNullMarker);
  } else if (!is_text(field.type)) {
    std::ranges::replace_if(cells, is_null_marker, kEmptyText);
  } else if (nulls != nullptr) {
    const bool allows_marker =
        format == Format::key ? is_string : format == Format::hive || (format != Format::excel && !field.computed);
    if (allows_marker && !is_string) return;  // untyped text keeps the spelling that it was read with
    const std::string_view null_text = allows_marker ? kNullMarker : kEmptyText;
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = nulls[i] != 0 ? null_text : cells[i];
  }
}

void write_null_keywords(const Field& field, MutableStringSpan cells, const uint8_t* nulls, Arena& arena) {
  const std::string_view keyword = arena.copy("NULL");
  if (!is_text(field.type)) {
    std::ranges::replace_if(cells, is_empty_or_null_marker, keyword);
  } else if (nulls != nullptr) {
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = nulls[i] != 0 ? keyword : cells[i];
  }
}

std::string_view escape_key_cell(std::string_view cell, char separator, Arena& arena) {
  char* start = arena.allocate(2 * cell.size());
  char* end = start;
  for (const char byte : cell) {
    if (byte == separator || byte == kKeyEscape) *end++ = kKeyEscape;
    *end++ = byte == separator ? kKeyEscapedSeparator : byte;
  }
  return {start, end};
}

void split_key(std::string_view key, char separator, MutableStringSpan cells, Arena& arena) {
  const bool has_escapes = find_or_end(key, kKeyEscape) < key.size();
  for (std::string_view& cell : cells) {
    cell = take_until(key, separator);
    if (!has_escapes) continue;
    char* start = arena.allocate(cell.size());
    char* end = start;
    for (size_t at = 0; at < cell.size(); ++at) {
      const bool escaped = cell[at] == kKeyEscape && at + 1 < cell.size();
      at += escaped ? 1 : 0;
      *end++ = escaped && cell[at] == kKeyEscapedSeparator ? separator : cell[at];
    }
    cell = {start, end};
  }
}

Vector decode_key_nulls(MutableStringSpan cells, LogicalType type, Arena& arena) {
  const auto nulls = arena.allocate_array<uint8_t>(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    nulls[i] = static_cast<uint8_t>(!is_string_or_binary(type) && cells[i].empty());
    if (!resembles_null_key(cells[i])) continue;
    nulls[i] = static_cast<uint8_t>(is_null_marker(cells[i]));
    cells[i] = nulls[i] != 0 ? kEmptyText : cells[i].substr(1);
  }
  return make_text_vector(cells, is_text(type) ? type : kUntypedTextType, drop_unused_mask(nulls.data(), cells.size()));
}

void encode_json_members(const Field& field, MutableStringSpan cells, const uint8_t* nulls, Batch& batch,
                         Selection rows) {
  Arena& arena = batch.arena();
  for (size_t i = 0, count = batch.may_have_invalid_utf8() ? cells.size() : 0; i < count; ++i) {
    if (!is_utf8(cells[i]))
      batch.report_error(rows[i], {RowErrorKind::unwritable, field.name, cells[i], "is not UTF-8, which JSON must be",
                                   "use --to csv"});
  }
  const std::string_view name = arena.copy(make_json_member_prefix(field.name));
  const auto needs_escapes = arena.allocate_zeroed(cells.size());
  mark_cells_holding(cells, kJsonEscapedBytes, needs_escapes);
  size_t size = 0;
  for (size_t i = 0; i < cells.size(); ++i) {
    size += name.size() + (needs_escapes[i] != 0 ? json_string_size(cells[i]) : cells[i].size() + 4);
  }
  char* end = arena.allocate_for_copies(size);
  const TypeId type_id = field.type.id;
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string_view cell = cells[i];
    char* start = end;
    end = copy_padded(end, name);
    if (is_text(field.type) ? nulls != nullptr && nulls[i] != 0 : is_empty_or_null_marker(cell)) {
      end = std::copy_n("null", 4, end);
    } else if (type_id == TypeId::boolean || is_nested(field.type) || (is_numeric(field.type) && cell.back() <= '9')) {
      end = copy_padded(end, cell);  // JSON has no NaN or Infinity, so those are strings
    } else {
      end = print_json_cell(end, cell, needs_escapes[i] != 0);
    }
    cells[i] = {start, end};
  }
}

}  // namespace

std::string get_special_bytes(Dialect dialect, size_t row_width) {
  switch (dialect.format) {
    case Format::key:
      return row_width == 1 ? "" : std::string{dialect.separator, kKeyEscape};
    case Format::csv:
    case Format::excel:
      // Tabs in a single column would make its header look like a title above a table.
      return std::string{dialect.separator, '"', '\n', '\r'} + (row_width == 1 ? "\t\x01" : "");
    default:
      return {dialect.separator, '\n', '\r'};
  }
}

std::string make_json_member_prefix(std::string_view name) {
  std::string text(json_string_size(name) + 1, ':');
  print_json_string(text.data(), name);
  return text;
}

std::string_view quote_csv_field(std::string_view cell, Arena& arena) {
  char* start = arena.allocate_for_copies(2 * cell.size() + 2);
  char* end = store(start, '"');
  size_t copied = 0;
  // One search gives all the quotes in sixteen bytes, of which JSON has many.
  for (size_t at = 0; at < cell.size(); at += 16) {
    for (uint32_t quotes = compute_match_mask('"', cell.data() + at); quotes != 0; quotes &= quotes - 1) {
      const size_t quote = at + std::countr_zero(quotes);
      if (quote >= cell.size()) break;
      end = store(copy_padded(end, {cell.data() + copied, quote + 1 - copied}), '"');
      copied = quote + 1;
    }
  }
  return {start, store(copy_padded(end, cell.substr(copied)), '"')};
}

bool are_verbatim_keys(Dialect dialect, size_t row_width, const Vector& values) {
  return dialect.format == Format::key && row_width == 1 && values.type == kStringType && values.nulls == nullptr &&
         std::ranges::none_of(values.text, [](std::string_view cell) { return resembles_null_key(cell); });
}

void encode_cells(Dialect dialect, size_t row_width, const Field& field, MutableStringSpan cells, const uint8_t* nulls,
                  Batch& batch, Selection rows) {
  if (dialect.format == Format::xlsx) return encode_sheet_cells(field, cells, nulls, batch, rows);
  if (dialect.format == Format::jsonl) {
    encode_json_members(field, cells, nulls, batch, rows);
    return;
  }
  Arena& arena = batch.arena();
  if (dialect.format == Format::key && is_text(field.type)) escape_null_key_values(cells, nulls, arena);
  if (dialect.writes_null_keyword) {
    write_null_keywords(field, cells, nulls, arena);
  } else {
    encode_nulls(dialect.format, field, cells, nulls);
  }
  if (dialect.format == Format::hive_cli) return;
  if (dialect.format == Format::excel) escape_excel_cells(cells, field.type, dialect.separator, arena);
  if (is_numeric(field.type) && dialect.separator != '.' && dialect.separator != '-') return;
  if (dialect.format == Format::table) {
    // 0xC2 and 0xE2 start the control characters beyond ASCII.
    const auto make_visible = [&](size_t i) { cells[i] = arena.copy(escape_unprintable(cells[i])); };
    if (batch.may_have_invalid_utf8()) {
      for (size_t i = 0; i < cells.size(); ++i) make_visible(i);
    }
    transform_cells_containing({"\x7F\xC2\xE2", true}, cells, arena, make_visible);
    return;
  }
  const std::string special = get_special_bytes(dialect, row_width);
  if (special.empty()) return;
  transform_cells_containing({special}, cells, arena, [&](size_t i) {
    if (dialect.format == Format::key) {
      cells[i] = escape_key_cell(cells[i], dialect.separator, arena);
    } else if (is_csv(dialect.format)) {
      cells[i] = quote_csv_field(cells[i], arena);
    } else {
      batch.report_error(
          rows[i], {RowErrorKind::unwritable, field.name, cells[i],
                    "holds a line break or the output's separator, and this format has no quoting", "use --to csv"});
    }
  });
}

StringSpan encode_nested_fields(const Field& field, const Vector& nested, const HiveTextSyntax& syntax, Batch& batch,
                                Selection rows) {
  const ParseResult printed = print_hive_text(nested, syntax, batch.arena());
  for (const uint32_t i : printed.invalid_indices) {
    batch.report_error(rows[i], {RowErrorKind::unwritable, field.name, printed.column.text[i],
                                 "has an element that holds a line break or a separator of the output",
                                 "declare the table with ESCAPED BY, or use --to csv"});
  }
  const auto cells = batch.arena().allocate_array<std::string_view>(rows.size());
  std::ranges::replace_copy_if(printed.column.text, cells.begin(), is_null_text, batch.arena().copy(syntax.null_text));
  return cells;
}

std::vector<Vector> decode_text_keys(StringSpan keys, const Schema& key_fields, char separator, Arena& arena) {
  const size_t width = key_fields.size();
  const auto cells = arena.allocate_array<std::string_view>(width * keys.size());
  if (width == 1) std::ranges::copy(keys, cells.begin());
  const auto row_cells = arena.allocate_array<std::string_view>(width);
  for (size_t row = 0; width > 1 && row < keys.size(); ++row) {
    split_key(keys[row], separator, row_cells, arena);
    for (size_t column = 0; column < width; ++column) cells[column * keys.size() + row] = row_cells[column];
  }
  std::vector<Vector> vectors;
  for (size_t column = 0; column < width; ++column) {
    vectors.push_back(
        decode_key_nulls(cells.subspan(column * keys.size(), keys.size()), key_fields[column].type, arena));
  }
  return vectors;
}

}  // namespace hiveless
