#include "connectors/hbase/scan.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "common/format.hpp"
#include "common/limits.hpp"
#include "connectors/hbase/families.hpp"
#include "connectors/hbase/row_keys.hpp"
#include "connectors/hbase/scanner.hpp"
#include "connectors/sqoop/fetched_rows.hpp"
#include "formats/text.hpp"
#include "io/spill_manager.hpp"
#include "types/schema.hpp"

namespace hiveless::hbase {
namespace {

// Returns the next cell set of whole rows; an empty one at the end.
using FetchRows = std::function<std::string()>;

struct ScannedColumn {
  std::string stored_name;  // family:qualifier
  std::string name;
};

KeyRange make_key_range(const ScanOptions& options) {
  KeyRange range{std::max(options.start_row, options.row_prefix), options.stop_row};
  const std::string prefix_end = get_prefix_end(options.row_prefix);
  if (!prefix_end.empty() && (range.stop.empty() || prefix_end < range.stop)) range.stop = prefix_end;
  return range;
}

// With one family, a column may be named by its qualifier alone.
std::vector<ScannedColumn> parse_column_list(std::string_view list, const std::vector<std::string>& families) {
  std::vector<ScannedColumn> columns;
  for (const std::string& name : split_names(list)) {
    const auto is_prefix = [&](const std::string& family) { return name.starts_with(family + ":"); };
    const bool has_family = std::any_of(families.begin(), families.end(), is_prefix);
    if (!has_family && families.size() > 1) {
      throw UsageError(format_text("write column {} as FAMILY:NAME, or give --column-family", quote_for_message(name)));
    }
    columns.push_back({has_family ? name : format_text("{}:{}", families[0], name), name});
  }
  return columns;
}

// The header must name every column, and any row may add one, so the rows are spooled to disk first.
class SpooledScan {
 public:
  explicit SpooledScan(Scanner& scanner) {
    for (std::string rows; !(rows = scanner.next_rows()).empty();) {
      for (RowReader row(rows); row.next();) add_column_names(row.cells());
      blocks_.emplace_back(rows);
    }
  }

  std::vector<ScannedColumn> get_columns(bool has_one_family) const {
    std::vector<ScannedColumn> columns;
    for (const std::string& name : names_)
      columns.push_back({name, has_one_family ? name.substr(name.find(':') + 1) : name});
    return columns;
  }

  std::string next_rows() {
    if (next_block_ == blocks_.size()) return {};
    std::string rows(blocks_[next_block_].size(), 0);
    blocks_[next_block_++].read(0, rows.size(), rows.data());
    return rows;
  }

 private:
  void add_column_names(std::span<const Cell> cells) {
    for (const Cell& cell : cells) {
      if (names_.contains(cell.column)) continue;
      if (!is_utf8(cell.column))
        throw Error(format_text("column {} has no UTF-8 name; use --columns", quote_for_message(cell.column)));
      if (names_.size() + 1 == kMaxColumns)
        throw Error(format_text("the table has {} columns or more; use --columns", kMaxColumns));
      names_.emplace(cell.column);
    }
  }

  std::set<std::string, std::less<>> names_;
  std::vector<SpillBlock> blocks_;
  size_t next_block_ = 0;
};

// Maps the sparse cells of each row to the output columns.
class RowAssembler {
 public:
  RowAssembler(const std::vector<ScannedColumn>& columns, FetchRows next_rows)
      : columns_(columns), next_rows_(std::move(next_rows)), seen_(columns.size()) {}

  bool fetch_row(sqoop::FetchedCells& out) {
    while (!row_.next()) {
      if (ended_) return false;
      rows_ = next_rows_();
      ended_ = rows_.empty();
      row_ = RowReader(rows_);
    }
    out.add(row_.key());
    for (size_t column = 0; column < columns_.size(); ++column) {
      const Cell* cell = find_cell(columns_[column].stored_name);
      cell == nullptr ? out.add_null() : out.add(cell->value);
      if (cell != nullptr) seen_[column] = true;
    }
    return true;
  }

  bool has_seen(size_t column) const { return seen_[column]; }

 private:
  // Cells come sorted by family, then qualifier, which is not the order of their joined names.
  const Cell* find_cell(std::string_view name) const {
    const auto parts = [](std::string_view column) {
      const size_t colon = column.find(':');
      return std::pair(column.substr(0, colon), column.substr(colon + 1));
    };
    const std::span<const Cell> cells = row_.cells();
    const auto expected = parts(name);
    const auto found = std::partition_point(cells.begin(), cells.end(),
                                            [&](const Cell& cell) { return parts(cell.column) < expected; });
    return found != cells.end() && found->column == name ? &*found : nullptr;
  }

  const std::vector<ScannedColumn>& columns_;
  FetchRows next_rows_;
  std::vector<bool> seen_;
  std::string rows_;
  RowReader row_;
  bool ended_ = false;
};

std::vector<sqoop::FetchedColumn> make_output_columns(const std::vector<ScannedColumn>& columns,
                                                      const ScanOptions& options) {
  using Content = sqoop::FetchedColumn::Content;
  Schema names{{options.key_name}};
  for (const ScannedColumn& column : columns) {
    // --add-row-key stores a cell with the key's name, which is then written with its family.
    names.push_back({column.name == options.key_name ? column.stored_name : column.name});
  }
  std::vector<sqoop::FetchedColumn> output;
  output.reserve(names.size());
  for (const Field& field : names) output.push_back({field.name, Content::bytes, options.null_marker});
  if (options.hex_columns.empty()) return output;
  for (const ChosenColumn& chosen : choose_columns(names, options.hex_columns))
    output[chosen.index].content = Content::hex;
  return output;
}

void write_scan(const std::vector<ScannedColumn>& columns, FetchRows next_rows, const ScanOptions& options,
                QueryContext& context) {
  RowAssembler assembler(columns, std::move(next_rows));
  sqoop::write_fetched_rows({.name = "table " + quote_for_message(options.gateway.table),
                             .columns = make_output_columns(columns, options),
                             .invalid_utf8_advice = "name the column in --hex",
                             .null_marker_advice = "choose another marker with --null-string",
                             .fetch_row = [&](sqoop::FetchedCells& out) { return assembler.fetch_row(out); }},
                            options.output, context);
  for (size_t column = 0; column < columns.size() && context.rows_in > 0; ++column) {
    if (!assembler.has_seen(column))
      context.warnings.push_back("no row has column " + quote_for_message(columns[column].stored_name));
  }
}

}  // namespace

void scan_rows(const ScanOptions& options, QueryContext& context) {
  const Endpoint endpoint(options.gateway);
  Gateway gateway(endpoint);
  std::vector<std::string> families = read_families(gateway);
  check_has_family(gateway, families, options.family);
  if (!options.family.empty()) families = {options.family};

  // Whole families are scanned: given a list of columns, HBase would omit the rows that have none of them.
  Scanner scanner(endpoint, make_key_range(options), families);
  if (!options.columns.empty()) {
    return write_scan(
        parse_column_list(options.columns, families), [&] { return scanner.next_rows(); }, options, context);
  }
  SpooledScan spooled(scanner);
  write_scan(spooled.get_columns(families.size() == 1), [&] { return spooled.next_rows(); }, options, context);
}

}  // namespace hiveless::hbase
