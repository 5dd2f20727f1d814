// One writer's private directory in the staging area of the directory that it changes. It holds the files that are not
// yet committed and those that a commit has displaced. The writer locks it, so an unlocked one is stale.
#pragma once

#include <optional>
#include <string>

#include "io/file.hpp"

namespace hiveless {

class StagingDirectory {
 public:
  // The caller holds the exclusive lock of `parent_directory`.
  explicit StagingDirectory(const std::string& parent_directory);

  const std::string& get_path() const { return path_; }
  // Returns the one subdirectory whose files are not simply deleted at the end: those that hiveless did not write are
  // moved to `trash_directory`, by this process or by a later one.
  std::string make_displaced_directory(const std::string& trash_directory);

  // Returns the path in the trash directory to which files were moved, or an empty string.
  std::string remove(size_t thread_count);

 private:
  std::string path_;
  std::optional<File> lock_;
};

// The caller holds the exclusive lock of `parent_directory`, which has no journal. Failures are ignored, because a
// stale directory is invisible to readers and may belong to another user.
void remove_stale_staging(const std::string& parent_directory);

}  // namespace hiveless
