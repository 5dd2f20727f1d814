#include "io/file_identity.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "io/file.hpp"

namespace hiveless {
namespace {

std::optional<FileIdentity> query_identity(int descriptor, const char* path, int flags) {
  struct statx status{};
  if (statx(descriptor, path, flags, STATX_INO | STATX_BTIME, &status) != 0) return {};
  if ((status.stx_mask & STATX_BTIME) == 0) return FileIdentity{.inode = status.stx_ino};
  return FileIdentity{status.stx_ino, status.stx_btime.tv_sec * 1'000'000'000 + status.stx_btime.tv_nsec};
}

}  // namespace

std::optional<FileIdentity> get_file_identity(const std::string& path) {
  return query_identity(AT_FDCWD, path.c_str(), 0);
}

std::optional<FileIdentity> get_file_identity(const File& file) {
  return query_identity(file.descriptor(), "", AT_EMPTY_PATH);
}

}  // namespace hiveless
