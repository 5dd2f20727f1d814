// Replaces or extends the partitions in a table's directory, in one transaction. Runs on the same table write their
// files in parallel and commit one after another.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "catalog/commit/transaction.hpp"
#include "catalog/table_definition.hpp"

namespace hiveless {

// The name of a staged partition's one file, which is Hive's name for a table's first.
inline constexpr std::string_view kPartitionFile = "000000_0";

enum class UpdateMode : uint8_t {
  overwrite,  // the partitions that were staged
  append,
  replace_all,
};

class TableUpdate {
 public:
  // Creates the directory if it is missing, recovers it, and throws if it holds anything but a table like `table`.
  TableUpdate(const std::string& directory, TableDefinition table, UpdateMode mode, size_t thread_count);

  // The directory in which the caller builds the `key=value` directories, or the one file of an unpartitioned table.
  const std::string& staging() const { return staging_; }

  // Without this call the table stays as it was.
  void commit();

 private:
  void plan_replacement();
  void plan_partitions();

  std::string directory_;
  TableDefinition table_;
  UpdateMode mode_;
  Transaction transaction_;
  std::string staging_;
};

// The value for ReadOptions::empty_input_error with which to read the rows that update `directory`. A program that
// fails before it writes anything cannot be told from one that has no rows, so such an input must not empty a table.
std::string get_empty_input_error(const std::string& directory, UpdateMode mode);

}  // namespace hiveless
