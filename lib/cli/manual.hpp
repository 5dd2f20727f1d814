// A command's definition as a man page, a bash completion, or a section of docs/tools.md.
#pragma once

#include <string>
#include <string_view>

#include "cli/command.hpp"

namespace hiveless {

// The build calls each program with this option and one of the formats below, and nothing else.
inline constexpr std::string_view kManualOption = "--help-as";

// `format` is man, bash or markdown. Throws UsageError.
std::string render_manual(const Command& command, std::string_view format);

}  // namespace hiveless
