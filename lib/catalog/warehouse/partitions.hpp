// Resolves PARTITION clauses against a table.
#pragma once

#include <string>
#include <vector>

#include "catalog/warehouse/session.hpp"

namespace hiveless {

// A partition's name is its path beneath the table's directory, such as `year=2024/city=Rome`.

struct StaticPartitionPrefix {
  std::string name{};
  size_t key_count = 0;
};

// For a write: the leading partition keys to which `partition` assigns values. Throws if a later key has one too.
StaticPartitionPrefix resolve_static_prefix(const StoredTable& table, const ast::PartitionSpec& partition);

// Throws SourceError, at `source` if no item is to blame, unless `partition` assigns a value to every key.
std::string make_partition_name(const StoredTable& table, const ast::PartitionSpec& partition, std::string_view source);

// What precedes the `=` in the directories of each partition column.
std::vector<std::string> get_directory_keys(const StoredTable& table);

// Whether `directory` exists and has an entry that is not hidden.
bool has_data_files(const std::string& directory);

bool has_partition(const StoredTable& table, const std::string& name);

// The names of the partitions that satisfy all conditions of `partition`, sorted. An unpartitioned table has one
// partition with an empty name.
std::vector<std::string> find_partitions(const StoredTable& table, const ast::PartitionSpec& partition = {});
// The same, but throws if there are conditions and no partition satisfies them.
std::vector<std::string> get_partitions(const StoredTable& table, const ast::PartitionSpec& partition);

// Sorts partition names by the keys of SHOW PARTITIONS ... ORDER BY.
void sort_partitions(const StoredTable& table, const std::vector<OrderItem>& order, std::vector<std::string>& names);

// Matches `%` and `_` as LIKE does and, if `is_name_pattern`, also `*` and `|` as SHOW TABLES does.
bool matches_pattern(std::string_view text, std::string_view pattern, bool is_name_pattern);

}  // namespace hiveless
