// The metadata of an export's destination table.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/mysql/connection.hpp"
#include "connectors/mysql/table_column.hpp"

namespace hiveless::mysql {

struct Table {
  std::string name;
  std::vector<TableColumn> columns;
  std::vector<std::vector<std::string>> unique_keys;
  std::vector<std::string> trigger_events;  // INSERT, UPDATE or DELETE, for each trigger that the account can see
};

// Returns nullopt if there is no such table. Throws if it is a view or not transactional.
std::optional<Table> find_table(Connection& connection, const std::string& name, const CellFormat& cell_format);

}  // namespace hiveless::mysql
