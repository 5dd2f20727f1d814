// Checks that writing a table into a directory damages neither another table nor unrelated files.
#pragma once

#include <string>

#include "catalog/table_definition.hpp"

namespace hiveless {

// Throws unless the directory is empty or holds only partitions of `table`. With `allows_other_schema`, any table
// that has a _schema.hql is accepted. Returns whether the directory's _schema.hql describes `table`.
bool check_table_directory(const std::string& directory, const TableDefinition& table, bool allows_other_schema);

}  // namespace hiveless
