#include "formats/row_encoder.hpp"

#include <algorithm>

#include "common/profile_counters.hpp"
#include "common/simd.hpp"
#include "formats/cell_encoding.hpp"
#include "formats/excel_encoding.hpp"
#include "formats/text.hpp"
#include "formats/typed_pipe.hpp"
#include "vector/conversion.hpp"

namespace hiveless {
namespace {

bool is_converted(LogicalType type) { return !is_stored_as_text(type) || type.length > 0; }

// Whether the raw text of `column` may differ from its printed value.
bool needs_validation(const OutputColumn& column, Batch& batch) {
  if (!is_converted(column.field.type)) return false;
  const std::optional<uint32_t> field = batch.find_raw_field(column.source);
  return !field || !batch.get_raw_fields()->is_printed_as(*field, column.field.type);
}

// Replaces the flagged cells with what `reencode` gives for their rows.
template <typename Redo>
void reencode_flagged(std::span<std::string_view> cells, std::span<const uint8_t> flags, Selection rows, Arena& arena,
                      const Redo& reencode) {
  if (std::memchr(flags.data(), 1, flags.size()) == nullptr) return;
  const StringSpan reencoded = reencode(filter_by_mask(rows, flags, arena));
  for (size_t i = 0, next = 0; next < reencoded.size(); ++i) {
    if (flags[i] != 0) cells[i] = reencoded[next++];
  }
}

std::span<std::string_view> make_mutable_copy(StringSpan cells, Arena& arena) {
  const auto copy = arena.allocate_array<std::string_view>(cells.size());
  std::copy(cells.begin(), cells.end(), copy.begin());
  return copy;
}

// Such a column is better encoded alone than in a range, where each change costs the whole range.
bool changes_often(const OutputColumn& column, Batch& batch, Selection rows) {
  constexpr size_t kSampleRows = 32;
  if (rows.size() < kSampleRows || !needs_validation(column, batch)) return false;
  std::array<uint8_t, kSampleRows> changed{};
  mark_changed_cells(column.field.type, batch.get_text(column.source, rows.first(kSampleRows)), changed);
  return std::count(changed.begin(), changed.end(), 1) >= 4;
}

StringSpan encode_values(Dialect dialect, size_t row_width, const Field& field, const Vector& values, Batch& batch,
                         Selection rows) {
  if (are_verbatim_keys(dialect, row_width, values)) return values.text;
  const auto cells = make_mutable_copy(print_values(values, batch.arena()), batch.arena());
  encode_cells(dialect, row_width, field, cells, values.nulls, batch, rows);
  if (dialect.marks_ambiguous_cells) mark_ambiguous_cells(field.type, values, cells, batch.arena());
  return cells;
}

void count_bytes(Dialect dialect, StringSpan texts, uint64_t& counter) {
  if (!encoder_counters.is_enabled || dialect.format == Format::key) return;
  for (const std::string_view text : texts) counter += text.size();
}

}  // namespace

std::vector<OutputColumn> get_all_columns(const Schema& schema) {
  std::vector<OutputColumn> columns;
  for (const Field& field : schema) columns.push_back({field, columns.size()});
  return columns;
}

RowEncoder::RowEncoder(Dialect dialect, std::vector<OutputColumn> columns, size_t row_width)
    : dialect_(dialect),
      columns_(std::move(columns)),
      row_width_(row_width),
      special_bytes_(get_special_bytes(dialect, row_width)) {}

StringSpan RowEncoder::encode(Batch& batch, Selection rows) const {
  if (!columns_.empty()) return concatenate(encode_parts(batch, rows), dialect_.separator, batch.arena());
  return make_filled_array(rows.size(), kEmptyText, batch.arena());
}

void RowEncoder::check(Batch& batch, Selection rows) const {
  // CSV can hold any cell, which leaves those that are not of their declared type.
  if (!is_csv(dialect_.format)) {
    encode_parts(batch, rows);
    return;
  }
  for (const OutputColumn& column : columns_) {
    if (needs_validation(column, batch)) batch.get_vector(column.source, rows);
  }
}

void RowEncoder::append(Batch& batch, Selection rows, Buffer& out) const {
  if (!rows.empty()) append_encoded(encode_parts(batch, rows), out);
}

void RowEncoder::append_encoded(std::span<const StringSpan> parts, Buffer& out) const {
  const size_t start = out.size();
  append_lines(parts, dialect_, row_width_, out);
  if (dialect_.format == Format::excel) escape_signed_excel_lines(parts[0], out, start);
}

// A run of columns that are also adjacent in the input is one part.
std::vector<StringSpan> RowEncoder::encode_parts(Batch& batch, Selection rows) const {
  const Format format = dialect_.format;
  const bool copies_bytes =
      format == Format::csv || format == Format::tsv || format == Format::hive || format == Format::key;
  const RawFields* raw_fields = copies_bytes ? batch.get_raw_fields() : nullptr;
  // A single key is just its text, which is faster to unquote than to search for quotes.
  if (format == Format::key && row_width_ == 1 && raw_fields != nullptr) {
    const RawTextProperties input = raw_fields->get_text_properties();
    if (input.has_quotes || input.has_backslash) raw_fields = nullptr;
  }
  const auto find_field = [&](size_t column) -> std::optional<uint32_t> {
    if (raw_fields == nullptr || column == columns_.size()) return {};
    if (changes_often(columns_[column], batch, rows)) return {};
    return batch.find_raw_field(columns_[column].source);
  };
  std::vector<StringSpan> parts;
  for (size_t start = 0, end = 1; start < columns_.size(); start = end++) {
    if (const auto first = find_field(start)) {
      while (find_field(end) == *first + (end - start)) ++end;
      parts.push_back(encode_field_range({&columns_[start], end - start}, *first, batch, rows));
      count_bytes(dialect_, parts.back(), encoder_counters.copied_bytes);
    } else {
      parts.push_back(encode_column(columns_[start], batch, rows));
      const bool is_copied = columns_[start].field.type.id == TypeId::encoded_text;
      count_bytes(dialect_, parts.back(), is_copied ? encoder_counters.copied_bytes : encoder_counters.encoded_bytes);
    }
  }
  return parts;
}

StringSpan RowEncoder::encode_column(const OutputColumn& column, Batch& batch, Selection rows) const {
  Arena& arena = batch.arena();
  const auto print_rows = [&](Selection subset) {
    return print_values(batch.get_vector(column.source, subset), arena);
  };
  const std::optional<uint32_t> field = batch.find_raw_field(column.source);
  if (field && dialect_.format == Format::csv && !is_converted(column.field.type) &&
      batch.get_raw_fields()->get_text_properties().has_regular_quotes) {
    return requote(*field, column.field.type, batch, rows);
  }
  if (field && is_converted(column.field.type) && !is_text(column.field.type)) {
    // Most declared cells are already canonical.
    const auto cells = make_mutable_copy(batch.get_text(column.source, rows), arena);
    if (dialect_.format == Format::jsonl || dialect_.format == Format::xlsx || needs_validation(column, batch)) {
      const auto changed = arena.allocate_zeroed(rows.size());
      cut_or_mark_changed_cells(column.field.type, cells, changed);
      reencode_flagged(cells, changed, rows, arena, print_rows);
    }
    encode_cells(dialect_, row_width_, column.field, cells, nullptr, batch, rows);
    return cells;
  }
  const Vector vector = batch.get_vector(column.source, rows);
  if (column.field.type.id == TypeId::encoded_text) return vector.text;
  if (vector.type.id == TypeId::binary && dialect_.format != Format::key) {
    return encode_values(dialect_, row_width_, column.field, encode_binary_text(vector, arena), batch, rows);
  }
  if (is_nested(vector.type) && dialect_.format == Format::hive) {
    const HiveTextSyntax syntax{dialect_.separator, dialect_.collection_separator, dialect_.map_key_separator};
    return encode_nested_fields(column.field, vector, syntax, batch, rows);
  }
  return encode_values(dialect_, row_width_, column.field, vector, batch, rows);
}

// From CSV to CSV, a field that needs its quotes keeps them, and is never unescaped.
StringSpan RowEncoder::requote(uint32_t field, LogicalType type, Batch& batch, Selection rows) const {
  Arena& arena = batch.arena();
  const auto is_missing = arena.allocate_zeroed(rows.size());
  const auto fields =
      batch.get_raw_fields()->get_field_ranges(field, field, batch.get_source_rows(rows), is_missing, arena);
  const auto cells = arena.allocate_array<std::string_view>(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t quoted = fields[i].starts_with('"') ? 1 : 0;
    cells[i] =
        is_missing[i] != 0 ? kEmptyText : std::string_view(fields[i].data() + quoted, fields[i].size() - 2 * quoted);
  }
  const auto needs_quotes = arena.allocate_zeroed(rows.size());
  if (!mark_cells_holding(cells, {special_bytes_}, needs_quotes) &&
      drop_unused_mask(is_missing.data(), rows.size()) == nullptr)
    return cells;
  const std::string_view null_text = type.id == TypeId::string        ? kNullMarker
                                     : dialect_.marks_ambiguous_cells ? kCellMark
                                                                      : kEmptyText;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (is_missing[i] != 0) {
      cells[i] = null_text;
    } else if (needs_quotes[i] != 0) {
      cells[i] = cells[i].size() < fields[i].size() ? fields[i] : quote_csv_field(cells[i], arena);
    }
  }
  return cells;
}

// Copies each row's range, and encodes cell by cell only the rows in which something must change.
StringSpan RowEncoder::encode_field_range(std::span<const OutputColumn> range, uint32_t first_field, Batch& batch,
                                          Selection rows) const {
  Arena& arena = batch.arena();
  const auto changed = arena.allocate_zeroed(rows.size());
  RawFields& raw_fields = *batch.get_raw_fields();
  const std::span<const uint32_t> source_rows = batch.get_source_rows(rows);
  const auto cells =
      raw_fields.get_field_ranges(first_field, first_field + range.size() - 1, source_rows, changed, arena);

  bool null_marker_changes = false;
  std::vector<uint32_t> changed_if_empty;
  for (size_t i = 0; i < range.size(); ++i) {
    const LogicalType type = range[i].field.type;
    if (needs_validation(range[i], batch)) mark_changed_cells(type, batch.get_text(range[i].source, rows), changed);
    if (type.id == TypeId::string) continue;
    if (dialect_.format == Format::hive) {
      changed_if_empty.push_back(first_field + i);
    } else {
      null_marker_changes |= type.id != TypeId::untyped_text || dialect_.format == Format::key;
    }
  }
  raw_fields.mark_empty_fields(changed_if_empty, source_rows, changed);

  // Without quotes, a cell cannot hold a line end or the input's separator.
  const RawTextProperties input = raw_fields.get_text_properties();
  std::string trigger_bytes = special_bytes_;
  std::erase_if(trigger_bytes, [&](char byte) {
    return byte == '\n' || byte == '\r' || byte == input.separator || (byte == '"' && input.is_quoting_enabled) ||
           (byte == '\xFF' && !batch.may_have_invalid_utf8());
  });
  if (input.has_quotes) trigger_bytes += '"';
  if (null_marker_changes && input.has_backslash) trigger_bytes += '\\';
  mark_cells_holding(cells, {trigger_bytes}, changed);

  if (range.size() > 1 && input.separator != dialect_.separator) raw_fields.change_separator(cells, dialect_.separator);
  reencode_flagged(cells, changed, rows, arena, [&](Selection subset) {
    std::vector<StringSpan> parts;
    for (const OutputColumn& column : range) parts.push_back(encode_column(column, batch, subset));
    return concatenate(parts, dialect_.separator, arena);
  });
  return cells;
}
}  // namespace hiveless
