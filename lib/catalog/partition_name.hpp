// The names of partition directories, `key=value`, as Hive writes them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hiveless {

// The most bytes that file systems allow in a name.
inline constexpr size_t kMaxDirectoryNameBytes = 255;

// The value in the name of the partition for NULL and the empty string.
inline constexpr std::string_view kDefaultPartition = "__HIVE_DEFAULT_PARTITION__";

// Writes the bytes that Hive does not allow in a name as `%XX`.
void append_escaped_path_name(std::string& path, std::string_view text);

struct PartitionName {
  std::string key;
  std::string cell;  // `\N` for Hive's default partition
};

// The result is one directory's name, whatever the cell holds. NULL and the empty string name Hive's default partition.
void append_partition_name(std::string& path, std::string_view key, std::string_view cell);

// Empty for a name that is not `key=value`.
std::optional<PartitionName> parse_partition_name(std::string_view name);

}  // namespace hiveless
