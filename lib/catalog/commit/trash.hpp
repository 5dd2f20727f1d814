// Tells the files that hiveless wrote from all others, which are moved to a trash directory instead of being deleted.
#pragma once

#include <string>
#include <string_view>

namespace hiveless {

// The mark is an extended attribute that holds the file's size and modification time, so a later change of the file
// voids it. On a file system without extended attributes no file is marked.
void mark_as_written(const std::string& path);
void remove_written_mark(const std::string& path);
bool is_marked_as_written(const std::string& path);

// Sets the modification time to the present, if permitted. A valid mark stays valid.
void touch_file(const std::string& path);

// Removes `directory`. Marked files and empty directories are deleted, and whatever remains moves to a new subdirectory
// of `trash_directory` under the name `name`. Returns that path, or an empty string if nothing remained.
std::string move_unmarked_to_trash(const std::string& directory, const std::string& trash_directory,
                                   std::string_view name);

}  // namespace hiveless
