#include "io/permissions.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>

#include "common/error.hpp"

namespace hiveless {
namespace {

// Returns false if the source has an access ACL that could not be copied.
bool copy_access_acl(const std::string& source_path, int descriptor) {
  constexpr const char* kAttribute = "system.posix_acl_access";
  // The new file may have inherited entries from its directory's default ACL.
  fremovexattr(descriptor, kAttribute);
  std::string acl(std::max<ssize_t>(getxattr(source_path.c_str(), kAttribute, nullptr, 0), 0), '\0');
  if (acl.empty()) return true;
  const ssize_t size = getxattr(source_path.c_str(), kAttribute, acl.data(), acl.size());
  return size > 0 && fsetxattr(descriptor, kAttribute, acl.data(), size, 0) == 0;
}

}  // namespace

void copy_access_control(const std::string& source_path, int descriptor) {
  struct stat source{};
  if (stat(source_path.c_str(), &source) != 0) throw_system_error("replace", escape_unprintable(source_path));
  const bool has_same_group =
      fchown(descriptor, source.st_uid, source.st_gid) == 0 || fchown(descriptor, -1, source.st_gid) == 0;
  // With an ACL, the group bits are its mask and not the rights of the owning group.
  const bool has_same_acl = copy_access_acl(source_path, descriptor);
  const mode_t mode = source.st_mode & (S_ISDIR(source.st_mode) ? ALLPERMS : ACCESSPERMS);
  fchmod(descriptor, has_same_group && has_same_acl ? mode : mode & ~S_IRWXG);
}

}  // namespace hiveless
