// The `dfs` command, on the directory that stands for HDFS.
#pragma once

#include <span>
#include <string>

#include "catalog/warehouse.hpp"
#include "io/output_file.hpp"

namespace hiveless {

// `arguments` start with the operation, such as -ls. A file that is removed or replaced goes through
// Warehouse::remove_path, so it is moved to the trash unless hiveless wrote it.
void run_dfs_command(std::span<const std::string> arguments, Warehouse& warehouse, OutputFile& output);

}  // namespace hiveless
