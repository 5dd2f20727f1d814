#include "catalog/commit/partition_update.hpp"

#include <sys/stat.h>

#include <bit>
#include <set>

#include "common/format.hpp"
#include "io/directory.hpp"
#include "io/file_status.hpp"

namespace hiveless {
namespace {

// Hadoop rejects a file that differs from the checksum beside it.
std::string format_checksum_name(std::string_view name) { return format_text(".{}.crc", name); }

bool is_checksum_name(std::string_view name) { return name.starts_with('.') && name.ends_with(".crc"); }

// The data file that grants the fewest permissions to the group and others, or an empty string.
std::string find_most_private_file(const std::string& directory, const std::vector<DirectoryEntry>& entries) {
  std::string result;
  int min_permission_count = 0;
  for (const DirectoryEntry& entry : entries) {
    std::string path = join_path(directory, entry.name);
    struct stat status{};
    if (entry.is_hidden() || entry.is_directory || stat(path.c_str(), &status) != 0) continue;
    const int permission_count = std::popcount(status.st_mode & (S_IRWXG | S_IRWXO));
    if (!result.empty() && permission_count >= min_permission_count) continue;
    result = std::move(path);
    min_permission_count = permission_count;
  }
  return result;
}

// Hive's name for a file whose own name is taken.
std::string format_copy_name(std::string_view name, size_t copy_index) {
  if (copy_index == 0) return std::string(name);
  const size_t dot = std::min(name.rfind('.'), name.size());
  return format_text("{}_copy_{}{}", name.substr(0, dot), copy_index, name.substr(dot));
}

}  // namespace

std::string find_unused_name(std::string_view name, const std::function<bool(const std::string&)>& is_used) {
  size_t used_index = 0;
  size_t unused_index = 0;
  while (is_used(format_copy_name(name, unused_index))) {
    used_index = unused_index;
    unused_index = 2 * unused_index + 1;
  }
  while (used_index + 1 < unused_index) {
    const size_t middle = (used_index + unused_index) / 2;
    (is_used(format_copy_name(name, middle)) ? used_index : unused_index) = middle;
  }
  return format_copy_name(name, unused_index);
}

void plan_partition_update(Transaction& transaction, const std::string& staged_directory, const std::string& directory,
                           bool overwrite) {
  if (!path_exists(directory)) return transaction.move(staged_directory, directory);
  const std::vector<DirectoryEntry> staged_files = list_directory(staged_directory);
  if (staged_files.empty() && !overwrite) return;

  // An append does not list the directory if it can avoid that, so that a series of appends takes linear time.
  std::string permission_source = overwrite ? "" : join_path(directory, staged_files[0].name);
  if (overwrite || !stat_regular_file(permission_source)) {
    const std::vector<DirectoryEntry> entries = list_directory(directory);
    permission_source = find_most_private_file(directory, entries);
    for (const DirectoryEntry& entry : entries) {
      if (overwrite && (!entry.is_hidden() || is_checksum_name(entry.name))) {
        transaction.discard(join_path(directory, entry.name));
      }
    }
  }

  std::set<std::string> planned_names;
  const auto is_used = [&](const std::string& name) {
    if (planned_names.contains(name)) return true;
    return !overwrite &&
           (path_exists(join_path(directory, name)) || path_exists(join_path(directory, format_checksum_name(name))));
  };
  for (const DirectoryEntry& file : staged_files) {
    const std::string staged_path = join_path(staged_directory, file.name);
    if (!permission_source.empty()) copy_access_control(permission_source, staged_path);
    const auto name = planned_names.insert(find_unused_name(file.name, is_used)).first;
    transaction.move(staged_path, join_path(directory, *name));
  }
}

void copy_tree_access_control(const std::string& directory, const std::string& staged_directory) {
  std::optional<std::string> permission_source;
  for (const DirectoryEntry& entry : list_directory(staged_directory)) {
    const std::string staged_path = join_path(staged_directory, entry.name);
    if (!entry.is_directory) {
      if (!permission_source) permission_source = find_most_private_file(directory, list_directory(directory));
      if (!permission_source->empty()) copy_access_control(*permission_source, staged_path);
    } else if (const std::string path = join_path(directory, entry.name); is_directory(path)) {
      copy_tree_access_control(path, staged_path);
      copy_access_control(path, staged_path);
    }
  }
}

}  // namespace hiveless
