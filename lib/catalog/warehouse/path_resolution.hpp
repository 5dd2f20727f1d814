// Maps the paths and URLs of statements to local paths.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hiveless {

// Returns the absolute path of a path, `file:` URL or `hdfs:` URL of the file system for which `fs_root` stands. An
// empty `fs_root` is the local root, for which a relative path starts at the working directory and `hdfs:` is an error.
// Throws UsageError if the result, with its symbolic links resolved, is outside `fs_root`.
std::string resolve_file_system_path(const std::string& fs_root, std::string_view path);

// Throws UsageError if the local `path`, with its symbolic links resolved, is outside a non-empty `fs_root`.
void check_within_root(const std::string& fs_root, const std::string& path);

// The same for the path of a LOCAL clause, which is not confined.
std::string resolve_local_path(std::string_view path);

// Returns the sorted paths that match `pattern`. A path that exists is not a pattern, whatever it contains.
std::vector<std::string> expand_glob(const std::string& pattern);

}  // namespace hiveless
