// Plans the change of the data files of one partition, or of an unpartitioned table.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "catalog/commit/transaction.hpp"

namespace hiveless {

// Returns `name` or a name such as `data_copy_1.txt` for which `is_used` is false, with a logarithmic number of calls.
std::string find_unused_name(std::string_view name, const std::function<bool(const std::string&)>& is_used);

// Plans to move the files of `staged_directory` into `directory`, which may be missing, and with `overwrite` to discard
// the data that is there. The new files get the access control of the existing ones.
void plan_partition_update(Transaction& transaction, const std::string& staged_directory, const std::string& directory,
                           bool overwrite);

// Gives each file and directory beneath `staged_directory` the access control of its counterpart beneath `directory`.
void copy_tree_access_control(const std::string& directory, const std::string& staged_directory);

}  // namespace hiveless
