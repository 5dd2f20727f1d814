// The deletion that --replace starts with.
#pragma once

#include "connectors/mysql/table.hpp"

namespace hiveless::mysql {

// Throws if a foreign key that the account can see would propagate a deletion from `table` to another table.
void check_visible_foreign_keys(Connection& connection, const Table& table);

// Deletes all rows of `table` in the open transaction. No foreign key changes another table, whatever the account's
// privileges. If this throws, the caller must roll back the transaction.
void delete_all_rows(Connection& connection, const Table& table);

}  // namespace hiveless::mysql
