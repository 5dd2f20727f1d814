#include "io/file_status.hpp"

#include <sys/stat.h>
#include <unistd.h>

namespace hiveless {
namespace {

std::optional<FileStatus> convert_status(const struct stat& status) {
  if (!S_ISREG(status.st_mode)) return {};
  return FileStatus{status.st_dev, status.st_ino, static_cast<uint64_t>(status.st_size)};
}

}  // namespace

std::optional<FileStatus> stat_regular_file(const std::string& path) {
  if (path == "-") return stat_regular_file(STDIN_FILENO);
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? convert_status(status) : std::nullopt;
}

std::optional<FileStatus> stat_regular_file(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 ? convert_status(status) : std::nullopt;
}

}  // namespace hiveless
