// Writes a table that a tool has made in memory, such as a summary.
#pragma once

#include <string>
#include <vector>

#include "formats/table_writer.hpp"

namespace hiveless {

// Adds the columns of a batch that has been reset and sized, from one string per row and column.
void fill_text_columns(MemoryBatch& batch, const std::vector<std::vector<std::string>>& rows);

// Each row has a cell for each column.
void write_small_table(const Schema& schema, const std::vector<std::vector<std::string>>& rows,
                       const OutputOptions& output, char separator, QueryContext& context);

}  // namespace hiveless
