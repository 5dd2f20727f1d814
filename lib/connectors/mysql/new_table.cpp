#include "connectors/mysql/new_table.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "connectors/mysql/sql_text.hpp"

namespace hiveless::mysql {
namespace {

// An InnoDB key holds 3,072 bytes, so three such columns fit.
constexpr unsigned kKeyTextLength = 255;
constexpr unsigned kMaxVarcharLength = 255;

std::string format_column_type(LogicalType type, bool in_key) {
  switch (type.id) {
    case TypeId::boolean:
      return "boolean";
    case TypeId::integer:
    case TypeId::decimal:
    case TypeId::date:
      return format_type(type);
    case TypeId::floating:
      // The server prints a FLOAT in six digits, which is fewer than it holds.
      return "double";
    case TypeId::timestamp:
      return "datetime(6)";
    default:
      // Long varchars would soon add up to more than the 64 KB that a row may declare.
      if (type.length > 0 && type.length <= kMaxVarcharLength) return format_text("varchar({})", type.length);
      return in_key ? format_text("varchar({})", kKeyTextLength) : "longtext";
  }
}

// Text must compare by bytes, as in Hive. The default collations treat `a`, `A` and `a ` as one key.
std::string find_binary_collation(Connection& connection) {
  const std::vector<TextRow> found =
      connection.fetch_all("SHOW COLLATION WHERE `Collation` IN ('utf8mb4_0900_bin', 'utf8mb4_nopad_bin')");
  return found.empty() ? "utf8mb4_bin" : found[0][0];
}

std::string format_table_definition(Connection& connection, const Schema& columns,
                                    const std::vector<size_t>& primary_key) {
  std::vector<std::string> parts;
  for (size_t column = 0; column < columns.size(); ++column) {
    const bool in_key = std::count(primary_key.begin(), primary_key.end(), column) > 0;
    parts.push_back(quote_identifier(columns[column].name) + " " + format_column_type(columns[column].type, in_key));
  }
  std::vector<std::string> key_names;
  key_names.reserve(primary_key.size());
  for (const size_t column : primary_key) key_names.push_back(quote_identifier(columns[column].name));
  if (!key_names.empty()) parts.push_back(format_text("PRIMARY KEY ({})", join_strings(key_names, ", ")));
  return format_text("({}) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE {}", join_strings(parts, ", "),
                     find_binary_collation(connection));
}

}  // namespace

NewTable::NewTable(Connection& connection, std::string name, const Schema& columns,
                   const std::vector<size_t>& primary_key)
    : connection_(connection), name_(std::move(name)) {
  // The staging name is deterministic, so that the table of a killed export is found. The lock, which is released
  // with its session, distinguishes that table from the one of a running export.
  staging_name_ = connection.fetch_all(format_text(
      "SELECT concat('_hiveless_', left(sha2(concat(database(), '.', {}), 256), 16))", quote_string(name_)))[0][0];
  if (connection.fetch_all(format_text("SELECT get_lock({}, 10)", quote_string(staging_name_)))[0][0] != "1") {
    throw Error(format_text("another export is creating table {}", quote_for_message(name_)));
  }
  connection.execute("DROP TABLE IF EXISTS " + quote_identifier(staging_name_));
  connection.execute(format_text("CREATE TABLE {} {}", quote_identifier(staging_name_),
                                 format_table_definition(connection, columns, primary_key)));
}

NewTable::~NewTable() {
  if (published_) return;
  try {
    connection_.execute("DROP TABLE " + quote_identifier(staging_name_));
  } catch (const ServerError&) {
    // The error that ended the export is the one to report, and the next export drops the table.
  }
}

void NewTable::publish() {
  connection_.execute(format_text("RENAME TABLE {} TO {}", quote_identifier(staging_name_), quote_identifier(name_)));
  published_ = true;
}

}  // namespace hiveless::mysql
