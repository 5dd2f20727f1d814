// SHOW FUNCTIONS and DESCRIBE FUNCTION.
#pragma once

#include "catalog/warehouse.hpp"

namespace hiveless {

// Sorted, with every alias.
std::vector<std::string> list_function_names();

// Returns nothing for any other statement.
std::optional<CatalogResult> execute_function_statement(const ast::Statement& statement);

}  // namespace hiveless
