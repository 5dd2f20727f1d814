// The message for a failed statement.
#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "common/error.hpp"

namespace hiveless {

// Returns a line that starts with "FAILED: " and names the file, the line and the cause, followed by the nearby lines
// of `statement`. A SourceError that points into `statement` adds carets. `start` is the location of its first line.
std::string format_failure(const std::exception& error, std::string_view statement, SourceLocation start);

}  // namespace hiveless
