#include "connectors/mysql/table.hpp"

#include <mysqld_error.h>

#include <algorithm>
#include <map>

#include "common/format.hpp"
#include "connectors/mysql/sql_text.hpp"

namespace hiveless::mysql {
namespace {

bool table_exists(Connection& connection, const std::string& name) {
  try {
    connection.fetch_all(format_text("SHOW COLUMNS FROM {}", quote_identifier(name)));
    return true;
  } catch (const ServerError& error) {
    if (error.code() == ER_NO_SUCH_TABLE) return false;
    if (error.code() != ER_NO_DB_ERROR) throw;
    throw UsageError("no database is named; add it to --connect, as in jdbc:mysql://HOST/DATABASE");
  }
}

void check_transactional(Connection& connection, const std::string& name, const std::string& table_predicate) {
  const std::vector<TextRow> found = connection.fetch_all(
      "SELECT coalesce(t.engine, 'view'), e.savepoints FROM information_schema.tables t "
      "LEFT JOIN information_schema.engines e ON e.engine = t.engine WHERE " +
      table_predicate);
  const std::string engine = found.empty() ? "view" : found[0][0];
  if (engine == "view") throw Error(format_text("{} is a view; export to the table under it", quote_for_message(name)));
  if (found[0][1] == "YES") return;
  throw Error(
      format_text("table {} uses {}, which cannot roll back a failed export; run ALTER TABLE {} ENGINE = InnoDB",
                  quote_for_message(name), engine, quote_identifier(name)));
}

std::vector<TableColumn> read_columns(Connection& connection, const std::string& table_predicate,
                                      const CellFormat& cell_format) {
  std::vector<TableColumn> columns;
  for (const TextRow& row : connection.fetch_all(
           "SELECT column_name, data_type, column_type, is_nullable, extra, "
           "coalesce(character_maximum_length, numeric_precision), coalesce(numeric_scale, datetime_precision), "
           "column_default LIKE '%(%' OR extra LIKE '%GENERATED%' OR extra LIKE '%on update%' "
           "FROM information_schema.columns WHERE " +
           table_predicate + " ORDER BY ordinal_position")) {
    columns.emplace_back(ColumnMetadata{row[0], row[1], row[2], row[3] == "YES", row[4], row[5], row[6], row[7] == "1"},
                         cell_format);
  }
  return columns;
}

// information_schema is in utf8mb3, where a supplementary character such as an emoji becomes `?`. A recursive query
// has the column types of its first SELECT, so this one converts each member's number to the member itself.
void read_exact_members(Connection& connection, const std::string& table, TableColumn& column) {
  if (std::ranges::none_of(column.members(), [](const std::string& member) { return member.contains('?'); })) return;
  // Number n generates 2n and 2n + 1, which keeps the recursion within the server's limit.
  const std::string query = format_text(
      "WITH RECURSIVE _hiveless_members (n, v) AS ("
      "SELECT cast(0 AS unsigned), t.{0} FROM (SELECT 1) AS one LEFT JOIN {1} AS t ON false UNION ALL "
      "SELECT 2 * n + b, {2} FROM _hiveless_members, (SELECT 0 AS b UNION ALL SELECT 1) AS bits "
      "WHERE 2 * n + b BETWEEN 1 AND {3}) SELECT v FROM _hiveless_members WHERE n > 0",
      quote_identifier(column.name()), quote_identifier(table),
      column.metadata().data_type == "set" ? "1 << (2 * n + b - 1)" : "2 * n + b", column.members().size());
  try {
    std::vector<std::string> members;
    for (TextRow& row : connection.fetch_all(query)) members.push_back(std::move(row[0]));
    column.set_members(std::move(members));
  } catch (const ServerError& error) {
    // Without the SELECT privilege, the members that information_schema shows correctly are still accepted.
    if (error.is_connection_lost()) throw;
  }
}

std::vector<std::string> read_trigger_events(Connection& connection, const std::string& name) {
  std::vector<std::string> events;
  for (TextRow& row : connection.fetch_all("SELECT event_manipulation FROM information_schema.triggers "
                                           "WHERE event_object_schema = database() AND event_object_table = " +
                                           quote_string(name))) {
    events.push_back(std::move(row[0]));
  }
  return events;
}

std::vector<std::vector<std::string>> read_unique_keys(Connection& connection, const std::string& table_predicate) {
  std::map<std::string, std::vector<std::string>> by_name;
  // A key on a prefix or an expression gets a column with no name, so that no --update-key equals it.
  for (const TextRow& row : connection.fetch_all(
           "SELECT index_name, if(sub_part IS NULL, column_name, '') FROM information_schema.statistics WHERE " +
           table_predicate + " AND non_unique = 0 ORDER BY seq_in_index")) {
    by_name[row[0]].push_back(row[1]);
  }
  std::vector<std::vector<std::string>> keys;
  keys.reserve(by_name.size());
  for (auto& [name, columns] : by_name) keys.push_back(std::move(columns));
  return keys;
}

}  // namespace

std::optional<Table> find_table(Connection& connection, const std::string& name, const CellFormat& cell_format) {
  if (!table_exists(connection, name)) return std::nullopt;
  const std::string table_predicate = "table_schema = database() AND table_name = " + quote_string(name);
  check_transactional(connection, name, table_predicate);
  Table table{name, read_columns(connection, table_predicate, cell_format),
              read_unique_keys(connection, table_predicate), read_trigger_events(connection, name)};
  for (TableColumn& column : table.columns) read_exact_members(connection, name, column);
  return table;
}

}  // namespace hiveless::mysql
