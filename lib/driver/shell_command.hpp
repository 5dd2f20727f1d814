// `!command`
#pragma once

#include <string_view>

namespace hiveless {

// Runs a program and waits for it. As in Hive, `command` is split at white space and no shell interprets it, so a
// substituted variable cannot add a second command. Throws Error unless the exit status is 0.
void run_shell_command(std::string_view command);

}  // namespace hiveless
