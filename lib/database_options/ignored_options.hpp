// Sqoop options that have no effect here.
#pragma once

#include <string>

#include "cli/command.hpp"

namespace hiveless::sqoop {

// Accepts options without listing them in the help, so that a Sqoop command runs unchanged.
inline void add_ignored_options(Command& command, std::initializer_list<const char*> names,
                                const std::string& value_name) {
  for (const char* name : names) {
    command.add({.names = name, .value_name = value_name, .help = "", .set = [](const std::string&) {}}).group.clear();
  }
}

}  // namespace hiveless::sqoop
