// Access control for a file or directory that replaces another.
#pragma once

#include <string>

namespace hiveless {

// Gives the open file `descriptor` the owner, group, mode and access ACL of `source_path`. If the process may not set
// the group, the group class gets no access, so that the file is never accessible to more users than the source.
void copy_access_control(const std::string& source_path, int descriptor);

}  // namespace hiveless
