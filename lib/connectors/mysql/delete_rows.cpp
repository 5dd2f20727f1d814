// information_schema omits the foreign keys of tables on which the account has no privilege, but the server still
// applies their ON DELETE actions. The session's status counters need no privilege, and reveal those actions.
#include "connectors/mysql/delete_rows.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "connectors/mysql/sql_text.hpp"

namespace hiveless::mysql {
namespace {

constexpr std::string_view kUpsertAdvice = "use --update-key with --update-mode allowinsert";

struct ForeignKey {
  std::string child_table;
  std::string action;  // ON DELETE
  bool is_self_reference;

  bool changes_child_rows() const { return action != "RESTRICT" && action != "NO ACTION"; }
};

std::vector<ForeignKey> read_referencing_keys(Connection& connection, const Table& table) {
  std::vector<ForeignKey> keys;
  for (const TextRow& row : connection.fetch_all(
           format_text("SELECT table_name, delete_rule, constraint_schema = database() AND table_name = {0} "
                       "FROM information_schema.referential_constraints WHERE unique_constraint_schema = database() "
                       "AND referenced_table_name = {0}",
                       quote_string(table.name)))) {
    keys.push_back({row[0], row[1], row[2] == "1"});
  }
  return keys;
}

struct SessionCounters {
  int64_t opened_tables = 0;
  int64_t deleted_rows = 0;
  int64_t updated_rows = 0;
};

SessionCounters read_counters(Connection& connection) {
  SessionCounters counters;
  for (const TextRow& row : connection.fetch_all(
           "SHOW SESSION STATUS WHERE variable_name IN "
           "('Table_open_cache_hits', 'Table_open_cache_misses', 'Handler_delete', 'Handler_update')")) {
    int64_t& counter = row[0] == "Handler_delete"   ? counters.deleted_rows
                       : row[0] == "Handler_update" ? counters.updated_rows
                                                    : counters.opened_tables;
    counter += std::stoll(row[1]);
  }
  return counters;
}

// Runs `sql` and returns the increase of the counters.
SessionCounters measure_statement(Connection& connection, const std::string& sql) {
  const SessionCounters before = read_counters(connection);
  connection.execute(sql);
  const SessionCounters after = read_counters(connection);
  return {after.opened_tables - before.opened_tables, after.deleted_rows - before.deleted_rows,
          after.updated_rows - before.updated_rows};
}

// Counts the tables that `delete_sql` opens besides its own, without deleting a row.
int64_t count_dependent_tables(Connection& connection, const std::string& delete_sql) {
  // The first run may also open the server's dictionary and statistics tables.
  connection.execute(delete_sql + " LIMIT 0");
  const int64_t opened_tables = measure_statement(connection, delete_sql + " LIMIT 0").opened_tables;
  return opened_tables - measure_statement(connection, "DO 0").opened_tables - 1;
}

// MariaDB opens each table that a cascade can change. MySQL does from 9.6 on, where its SQL layer runs the cascades.
bool opens_child_tables(Connection& connection) {
  if (connection.is_mariadb()) return true;
  const std::vector<TextRow> variable = connection.fetch_all("SHOW VARIABLES LIKE 'innodb_native_foreign_keys'");
  return !variable.empty() && variable[0][1] == "OFF";
}

// Returns whether any foreign key references `table`; nullopt if that is unknown. The server runs REPLACE as an
// update, unless the table has such a reference, a DELETE trigger or several unique keys.
std::optional<bool> probe_for_references(Connection& connection, const Table& table) {
  if (table.unique_keys.size() != 1 || !table.trigger_events.empty()) return std::nullopt;
  std::vector<std::string> names;
  for (const TableColumn& column : table.columns) {
    if (!column.is_generated()) names.push_back(quote_identifier(column.name()));
  }
  connection.execute("SAVEPOINT probe");
  SessionCounters counters;
  try {
    counters = measure_statement(connection, format_text("REPLACE INTO {0} ({1}) SELECT {1} FROM {0} LIMIT 1",
                                                         quote_identifier(table.name), join_strings(names, ", ")));
  } catch (const ServerError& error) {
    // The account may lack the SELECT privilege, and a foreign key may restrict the deletion.
    if (error.is_connection_lost()) throw;
  }
  connection.execute("ROLLBACK TO SAVEPOINT probe");
  return counters.deleted_rows + counters.updated_rows == 0 ? std::nullopt : std::optional(counters.deleted_rows > 0);
}

[[noreturn]] void throw_hidden_foreign_key() {
  throw Error(
      format_text("--replace would also change a table that this account cannot see, whose foreign key says "
                  "ON DELETE CASCADE or SET NULL; {}",
                  kUpsertAdvice));
}

}  // namespace

void check_visible_foreign_keys(Connection& connection, const Table& table) {
  for (const ForeignKey& key : read_referencing_keys(connection, table)) {
    if (key.is_self_reference || !key.changes_child_rows()) continue;
    throw Error(format_text("--replace would also change table {}, whose foreign key says ON DELETE {}; {}",
                            quote_for_message(key.child_table), key.action, kUpsertAdvice));
  }
}

void delete_all_rows(Connection& connection, const Table& table) {
  const std::string delete_sql = "DELETE FROM " + quote_identifier(table.name);
  if (connection.fetch_all("SELECT @@foreign_key_checks + 0")[0][0] == "0") {
    connection.execute(delete_sql);
    return;
  }
  const int64_t dependent_table_count = count_dependent_tables(connection, delete_sql);
  const bool are_cascades_counted = opens_child_tables(connection);
  const std::optional<bool> is_referenced =
      are_cascades_counted ? std::nullopt : probe_for_references(connection, table);
  if (are_cascades_counted ? dependent_table_count == 0 : is_referenced == false) {
    connection.execute(delete_sql);
    return;
  }

  const std::vector<ForeignKey> visible_keys = read_referencing_keys(connection, table);
  if (is_referenced == true && visible_keys.empty()) {
    throw Error(
        format_text("--replace might also change a table that this account cannot see: a hidden foreign key or "
                    "trigger depends on deletions from {}; {}",
                    quote_for_message(table.name), kUpsertAdvice));
  }
  // Besides cascades, only a trigger makes MariaDB open other tables. A self-reference opens the table once more.
  if (connection.is_mariadb() && !std::ranges::contains(table.trigger_events, "DELETE") &&
      dependent_table_count > (std::ranges::any_of(visible_keys, &ForeignKey::changes_child_rows) ? 1 : 0)) {
    throw_hidden_foreign_key();
  }

  // The trial enforces ON DELETE RESTRICT. The deletion that is kept runs no foreign key action at all, so other
  // tables are safe even on a server whose counters omit cascades.
  connection.execute("SAVEPOINT trial_deletion");
  const SessionCounters with_actions = measure_statement(connection, delete_sql);
  connection.execute("ROLLBACK TO SAVEPOINT trial_deletion");
  connection.execute("SET SESSION foreign_key_checks = 0");
  const SessionCounters without_actions = measure_statement(connection, delete_sql);
  connection.execute("SET SESSION foreign_key_checks = 1");
  const bool updates_own_rows = std::ranges::contains(visible_keys, "SET NULL", &ForeignKey::action);
  if (with_actions.deleted_rows > without_actions.deleted_rows ||
      (with_actions.updated_rows > without_actions.updated_rows && !updates_own_rows)) {
    throw_hidden_foreign_key();
  }
}

}  // namespace hiveless::mysql
