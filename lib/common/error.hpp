// The exceptions of lib/. Only cli/ converts them to messages and exit statuses.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace hiveless {

// The start of a row. `file` is empty for computed rows, and `line` is 0 for a source without lines.
struct SourceLocation {
  std::string_view file;
  uint64_t line = 0;
};

// Invalid data or failed I/O: exit status 1.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  Error(const SourceLocation& location, std::string_view message);
};

// Invalid arguments: exit status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

// Thrown on EPIPE. The process exits with status 0 and no message.
struct OutputClosed {};

// Throws "cannot ACTION NAME: " and the text of errno.
[[noreturn]] void throw_system_error(std::string_view action, std::string_view name);

// Escapes control characters and invalid UTF-8, so that the result is safe to print on a terminal.
std::string escape_unprintable(std::string_view text);

// Escapes, quotes and truncates user-supplied text for an error message.
std::string quote_for_message(std::string_view text);

}  // namespace hiveless
