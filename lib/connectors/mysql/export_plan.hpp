// Chooses an export's target columns and its statement.
#pragma once

#include <vector>

#include "connectors/mysql/export.hpp"
#include "connectors/mysql/statement.hpp"

namespace hiveless::mysql {

Targets match_columns(const sqoop::Source& source, const Table& table);

// The indices of the columns that an option such as --update-key lists.
std::vector<size_t> resolve_key_columns(const Schema& columns, std::string_view list);

Statement choose_statement(Connection& connection, const Table& table, const Targets& targets,
                           const ExportOptions& options);

}  // namespace hiveless::mysql
