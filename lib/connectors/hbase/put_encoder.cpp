#include "connectors/hbase/put_encoder.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "connectors/hbase/messages.hpp"

namespace hiveless::hbase {
namespace {

// HBase's limit is 32,767 bytes, but it must also hold for the key with the table's name, by which a region is found.
constexpr size_t kMaxKeyBytes = 32000;
// What HBase counts towards a cell's size besides its key, column and value.
constexpr size_t kCellOverhead = 24;

bool is_present(std::string_view value) { return value.data() != nullptr; }

}  // namespace

PutEncoder::PutEncoder(const sqoop::Source& source, const LoadOptions& options) : source_(source), options_(options) {
  const Schema& columns = source.columns();
  if (columns.empty()) return;
  for (const ChosenColumn& key : choose_columns(columns, options.row_key.empty() ? "1" : options.row_key)) {
    key_columns_.push_back(key.index);
  }
  std::set<std::string_view> names;
  for (size_t column = 0; column < columns.size(); ++column) {
    if (!options.add_row_key && std::count(key_columns_.begin(), key_columns_.end(), column) > 0) continue;
    if (!names.insert(columns[column].name).second) {
      throw UsageError("two columns are named " + quote_for_message(columns[column].name) +
                       "; rename one with --columns");
    }
    stored_.push_back({column, options.family + ":" + columns[column].name});
  }
  if (stored_.empty()) throw UsageError("every column is in the row key, and a row needs a cell; use --add-row-key");
}

StringSpan PutEncoder::make_row_keys(SourceBatch& batch, const std::vector<StringSpan>& columns) const {
  const std::span<std::string_view> keys = batch.arena().allocate_array<std::string_view>(batch.rows().size());
  std::string key;
  for (size_t row = 0; row < keys.size(); ++row) {
    key.clear();
    for (const size_t column : key_columns_) {
      const std::string_view part = columns[column][row];
      const auto report_error = [&](std::string_view problem) {
        batch.report_error(batch.rows()[row],
                           {RowErrorKind::unwritable, source_.columns()[column].name, part, problem});
      };
      if (column != key_columns_.front()) key += '_';
      key += part;
      if (is_null_text(part)) report_error("is NULL, which cannot be a row key");
      if (key.empty() && key_columns_.size() == 1) report_error("is empty, which cannot be a row key");
      if (key.size() > kMaxKeyBytes) report_error("makes the row key longer than the limit of 32,000 bytes");
    }
    keys[row] = batch.arena().copy(key);
  }
  return keys;
}

std::span<std::string_view> PutEncoder::collect_values(SourceBatch& batch, const std::vector<StringSpan>& columns,
                                                       StringSpan keys) const {
  const std::span<std::string_view> values =
      batch.arena().allocate_array<std::string_view>(keys.size() * stored_.size());
  auto value = values.begin();
  for (size_t row = 0; row < keys.size(); ++row) {
    for (const StoredColumn& column : stored_) {
      const std::string_view cell = columns[column.source][row];
      *value++ = is_null_text(cell) ? std::string_view() : cell;
      if (keys[row].size() + column.name.size() + cell.size() + kCellOverhead <= options_.max_cell_bytes) continue;
      batch.report_error(batch.rows()[row], {RowErrorKind::unwritable, source_.columns()[column.source].name, cell,
                                             "is larger than HBase's limit for a cell", "see --max-cell-size"});
    }
  }
  return values;
}

size_t PutEncoder::get_channel_index(std::string_view key) const {
  return std::hash<std::string_view>()(key) % options_.connections;
}

// HBase does not order the puts of one request, so each key must occur once.
void PutEncoder::merge_duplicate_keys(StringSpan keys, std::span<std::string_view> values) const {
  const size_t width = stored_.size();
  std::unordered_map<std::string_view, size_t> first_rows(keys.size());
  for (size_t row = 0; row < keys.size(); ++row) {
    const size_t first = first_rows.try_emplace(keys[row], row).first->second;
    for (size_t column = 0; first != row && column < width; ++column) {
      std::string_view& value = values[row * width + column];
      if (is_present(value)) values[first * width + column] = std::exchange(value, {});
    }
  }
}

EncodedBatch PutEncoder::encode(SourceBatch& batch) const {
  std::vector<StringSpan> columns;
  columns.reserve(source_.columns().size());
  for (size_t column = 0; column < source_.columns().size(); ++column)
    columns.push_back(source_.get_cells(batch, column));
  const StringSpan keys = make_row_keys(batch, columns);
  const std::span<std::string_view> values = collect_values(batch, columns, keys);
  batch.throw_if_row_errors();

  EncodedBatch encoded{std::vector<PutRequest>(options_.connections)};
  const auto get_row_values = [&](size_t row) { return values.subspan(row * stored_.size(), stored_.size()); };
  for (size_t row = 0; row < keys.size(); ++row) {
    const StringSpan row_values = get_row_values(row);
    ++(std::any_of(row_values.begin(), row_values.end(), is_present)
           ? encoded.channels[get_channel_index(keys[row])].row_count
           : encoded.rows_without_cells);
  }
  merge_duplicate_keys(keys, values);

  std::vector<Cell> cells;
  for (size_t row = 0; row < keys.size(); ++row) {
    cells.clear();
    for (size_t column = 0; column < stored_.size(); ++column) {
      if (is_present(get_row_values(row)[column])) cells.push_back({stored_[column].name, get_row_values(row)[column]});
    }
    if (cells.empty()) continue;
    PutRequest& request = encoded.channels[get_channel_index(keys[row])];
    append_row(request.cell_set, keys[row], cells);
    request.keys.push_back(keys[row]);
  }
  return encoded;
}

}  // namespace hiveless::hbase
