// INSERT with dynamic partitions, and SHOW PARTITIONS.
#pragma once

#include <string>

#include "catalog/table_update.hpp"
#include "formats/input_options.hpp"
#include "formats/table_writer.hpp"

namespace hiveless {

struct PartitionOptions {
  std::string keys;  // COLS
  std::string directory;
  UpdateMode mode = UpdateMode::overwrite;
};

// Of the output options, only the columns and the separator apply.
void write_partitions(const PartitionOptions& options, const InputOptions& input, const OutputOptions& output,
                      QueryContext& context);

// Writes each partition's name, rows and bytes.
void list_partitions(const std::string& directory, InputOptions input, const OutputOptions& output,
                     QueryContext& context);

}  // namespace hiveless
