// Tells a file from another that later takes its name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace hiveless {

class File;

struct FileIdentity {
  uint64_t inode = 0;
  int64_t birth_nanoseconds = 0;  // because inodes are reused; 0 where the file system does not record it
  bool operator==(const FileIdentity&) const = default;
};

// Empty if the file cannot be examined. Symbolic links are followed.
std::optional<FileIdentity> get_file_identity(const std::string& path);
std::optional<FileIdentity> get_file_identity(const File& file);

}  // namespace hiveless
