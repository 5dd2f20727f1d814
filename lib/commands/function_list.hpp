// SHOW FUNCTIONS.
#pragma once

#include "formats/table_writer.hpp"

namespace hiveless {

// Writes a row for each function and aggregate of the expression language.
void list_functions(const OutputOptions& output, QueryContext& context);

}  // namespace hiveless
