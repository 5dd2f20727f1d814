#include "connectors/mysql/export_plan.hpp"

#include <algorithm>

#include "common/format.hpp"

namespace hiveless::mysql {
namespace {

Schema make_name_schema(const Targets& targets) {
  Schema names;
  names.reserve(targets.size());
  for (const Target& target : targets) names.push_back({target.column->name()});
  return names;
}

Targets match_by_position(const Schema& columns, const Table& table) {
  Targets targets;
  for (const TableColumn& column : table.columns) {
    if (column.is_positional_target()) targets.push_back({&column});
  }
  // The field count of an input with no rows is unknown.
  if (columns.empty() || columns.size() == targets.size()) return targets;
  throw Error(format_text("the rows have {} fields, but the table has {} columns; name the fields with --columns",
                          columns.size(), targets.size()));
}

Targets match_by_name(const Schema& columns, const Table& table) {
  Schema available;
  for (const TableColumn& column : table.columns) available.push_back({column.name()});
  Targets targets;
  for (const Field& field : columns) {
    const std::optional<size_t> found = find_column(available, field.name);
    if (!found) {
      throw UsageError(format_text("in the MySQL table: {} (--columns picks or renames; -H means no header)",
                                   format_unknown_column_error(available, field.name)));
    }
    const TableColumn* column = &table.columns[*found];
    if (std::ranges::contains(targets, column, &Target::column)) {
      throw UsageError(format_text("two of the input's columns go to column {}", quote_for_message(column->name())));
    }
    targets.push_back({column});
  }
  return targets;
}

// Without such a key, the server would insert every row instead of updating.
void check_is_unique_key(const Table& table, const Targets& targets, const std::vector<size_t>& key) {
  std::vector<std::string> names;
  names.reserve(key.size());
  for (const size_t column : key) names.push_back(targets[column].column->name());
  for (const std::vector<std::string>& unique : table.unique_keys) {
    if (std::is_permutation(names.begin(), names.end(), unique.begin(), unique.end())) return;
  }
  throw UsageError(
      format_text("--update-mode allowinsert needs a primary or unique key on just ({}), and the table has none",
                  join_strings(names, ", ")));
}

// MySQL 8 and many proxies reject LOAD DATA LOCAL by default.
bool is_accepted_by_server(Connection& connection, const Statement& load) {
  try {
    load.send(connection, "");
    return true;
  } catch (const ServerError& error) {
    if (error.is_connection_lost()) throw;
    return false;
  }
}

}  // namespace

Targets match_columns(const sqoop::Source& source, const Table& table) {
  return (source.matches_by_position() ? match_by_position : match_by_name)(source.columns(), table);
}

std::vector<size_t> resolve_key_columns(const Schema& columns, std::string_view list) {
  std::vector<size_t> indices;
  if (list.empty()) return indices;
  for (const ChosenColumn& chosen : choose_columns(columns, list)) indices.push_back(chosen.index);
  return indices;
}

Statement choose_statement(Connection& connection, const Table& table, const Targets& targets,
                           const ExportOptions& options) {
  const std::vector<size_t> key = resolve_key_columns(make_name_schema(targets), options.update_key);
  if (key.empty()) {
    const Statement load = Statement::load(table, targets);
    return is_accepted_by_server(connection, load) ? load : Statement::insert(table, targets);
  }
  if (options.update_mode != "allowinsert") return Statement::update(table, targets, key);
  check_is_unique_key(table, targets, key);
  return Statement::upsert(table, targets, key);
}

}  // namespace hiveless::mysql
