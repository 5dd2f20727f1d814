// Parses a Command's options with CLI11.
#pragma once

#include "cli/command.hpp"

namespace hiveless {

// Returns false if the tool should exit without running, as after --help. Throws UsageError.
bool parse_arguments(const Command& command, int argc, char** argv);

}  // namespace hiveless
