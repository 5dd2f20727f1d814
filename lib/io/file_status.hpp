// The identity of regular files, independent of the path or descriptor through which they are reached.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace hiveless {

struct FileStatus {
  uint64_t device = 0;
  uint64_t inode = 0;
  uint64_t size = 0;
};

// Both return nullopt unless the file exists and is regular. Links are followed, and the path `-` is standard input.
std::optional<FileStatus> stat_regular_file(const std::string& path);
std::optional<FileStatus> stat_regular_file(int descriptor);

inline bool is_same_file(const std::optional<FileStatus>& a, const std::optional<FileStatus>& b) {
  return a && b && a->device == b->device && a->inode == b->inode;
}

}  // namespace hiveless
