// Operations on paths and directories, with errors that name them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.hpp"

namespace hiveless {

struct DirectoryEntry {
  std::string name;
  bool is_directory = false;  // or a symbolic link to one
  bool is_link = false;

  // Hive reads nothing whose name starts with `_` or `.`.
  bool is_hidden() const { return name[0] == '_' || name[0] == '.'; }
};

// Sorted by the bytes of their names.
std::vector<DirectoryEntry> list_directory(const std::string& path);
// Calls `visit` for everything beneath the directory `path`, parents first, without following symbolic links. Stops
// and returns false as soon as `visit` does.
bool walk_directory(const std::string& path,
                    const std::function<bool(const std::string& path, const DirectoryEntry& entry)>& visit);

// True also for a dangling symbolic link.
bool path_exists(const std::string& path);
// Unlike !path_exists, false where `path` cannot be examined, as without permission.
bool is_missing(const std::string& path);
bool is_directory(const std::string& path);
bool is_symbolic_link(const std::string& path);

// These five are lexical. The root is its own parent, and a directory is within itself.
std::string join_path(std::string_view directory, std::string_view name);
std::string_view base_name(std::string_view path);
std::string_view parent_path(std::string_view path);
bool is_within(std::string_view path, std::string_view directory);
std::string get_relative_path(const std::string& path, const std::string& base_directory);

// Without `.` and `..`. Symbolic links are kept, so that a partition that is one keeps its name.
std::string absolute_path(const std::string& path);
// With symbolic links resolved, as far as the path exists.
std::string real_path(const std::string& path);

// Also creates missing parents. Returns false if `path` existed.
bool make_directory(const std::string& path);
// Creates a directory of mode 700 in `parent`, which is created if missing, with a unique name that starts with
// `prefix`.
std::string make_unique_directory(const std::string& parent, std::string_view prefix = {});
void move_path(const std::string& from, const std::string& to);
// Like move_path, but between file systems it copies, syncs the copy and then removes `from`.
void move_or_copy_path(const std::string& from, const std::string& to);
// Symbolic links are removed, not followed. A missing path is no error.
void remove_tree(const std::string& path, size_t thread_count = 1);

// Unlike read_text_file and OutputFile, these two decode nothing and encode nothing.
std::string read_file_bytes(const std::string& path);
void write_new_file(const std::string& path, std::string_view bytes);

// Waits until the contents of a file, or the entries of a directory, are on the disk.
void sync_path(const std::string& path);
// The same for the whole file system that holds `path`.
void sync_file_system(const std::string& path);

enum class DirectoryLock : uint8_t { shared, exclusive, exclusive_if_free };

// The lock lasts until the file is closed or the process ends. Empty if the directory is missing, or if `mode` is
// exclusive_if_free and it is locked.
std::optional<File> lock_directory(const std::string& path, DirectoryLock mode);

}  // namespace hiveless
