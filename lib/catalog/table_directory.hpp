// From the paths on a command line to the files of a table.
#pragma once

#include <functional>

#include "formats/input_options.hpp"
#include "vector/vector.hpp"

namespace hiveless {

// Given the text of some partition columns, with NULL as `\N`, returns false only if no row of them can match.
using PartitionPredicate = std::function<bool(StringSpan values)>;
// Compiles a scan's condition for the partition columns that are known at one level of a table.
using PartitionFilter = std::function<PartitionPredicate(const Schema& known_columns)>;

// Lists directories, turns `col=value` subdirectories into trailing columns, and applies --schema or a directory's
// _schema.hql. Options that the user gave win over the CREATE TABLE. Partitions that `filter` rules out are
// left out; if that is all of them, one file stays, marked columns_only. A table is locked while it is listed, and
// recovered first if a commit was interrupted.
TableInput resolve_input(const InputOptions& options, const PartitionFilter& filter = {});

}  // namespace hiveless
