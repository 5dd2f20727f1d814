#include "catalog/commit/staging_directory.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "catalog/commit/journal.hpp"
#include "catalog/commit/trash.hpp"
#include "common/error.hpp"
#include "io/directory.hpp"
#include "io/permissions.hpp"

namespace hiveless {
namespace {

constexpr std::string_view kDisplacedDirectory = "displaced";
// Holds the path of the trash directory, relative to the staging directory.
constexpr std::string_view kTrashPathFile = "trash-path";

std::string remove_staging_directory(const std::string& path, size_t thread_count) {
  const std::string area(parent_path(path));
  std::string trashed_path;
  if (const std::string displaced = join_path(path, kDisplacedDirectory); path_exists(displaced)) {
    const std::string trash = absolute_path(join_path(path, read_file_bytes(join_path(path, kTrashPathFile))));
    trashed_path = move_unmarked_to_trash(displaced, trash, base_name(parent_path(area)));
  }
  remove_tree(path, thread_count);
  rmdir(area.c_str());  // fails while another writer uses it
  return trashed_path;
}

}  // namespace

StagingDirectory::StagingDirectory(const std::string& parent_directory) {
  const std::string area = join_path(parent_directory, kStagingArea);
  // Everyone who may write to the table needs to write to the staging area.
  if (make_directory(area)) {
    const File directory(open(area.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC), area);
    if (directory.descriptor() >= 0) copy_access_control(parent_directory, directory.descriptor());
  }
  path_ = make_unique_directory(area);
  lock_ = lock_directory(path_, DirectoryLock::exclusive);
}

std::string StagingDirectory::make_displaced_directory(const std::string& trash_directory) {
  std::string displaced = join_path(path_, kDisplacedDirectory);
  if (!path_exists(displaced)) {
    write_new_file(join_path(path_, kTrashPathFile), get_relative_path(trash_directory, path_));
    make_directory(displaced);
  }
  return displaced;
}

std::string StagingDirectory::remove(size_t thread_count) { return remove_staging_directory(path_, thread_count); }

void remove_stale_staging(const std::string& parent_directory) {
  const std::string area = join_path(parent_directory, kStagingArea);
  std::vector<DirectoryEntry> entries;
  try {
    entries = list_directory(area);
  } catch (const Error&) {
    return;
  }
  for (const DirectoryEntry& entry : entries) {
    if (!entry.is_directory || entry.is_link) continue;
    try {
      const std::string path = join_path(area, entry.name);
      const auto lock = lock_directory(path, DirectoryLock::exclusive_if_free);
      if (!lock) continue;
      // Its writer may have died between removing the journal and syncing that.
      sync_path(area);
      remove_staging_directory(path, 1);
    } catch (const Error&) {
      continue;
    }
  }
  rmdir(area.c_str());
}

}  // namespace hiveless
