#include "driver/failure_message.hpp"

#include <algorithm>
#include <new>
#include <ranges>
#include <vector>

#include "common/format.hpp"
#include "parser/source_error.hpp"

namespace hiveless {
namespace {

constexpr size_t kContextLineCount = 3;  // on each side of the marked line

std::string_view get_cause(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) == nullptr) return error.what();
  return "out of memory; a smaller --memory makes operators spill to disk sooner";
}

// Appends the lines of `statement` around the one with index `marked_index`, with carets if `range` is set.
void append_statement_lines(std::string& message, std::string_view statement, size_t marked_index,
                            std::optional<std::string_view> range) {
  size_t index = 0;
  for (const auto characters : std::views::split(statement, '\n')) {
    const std::string_view line(characters);
    if (index > marked_index + kContextLineCount) {
      message += "  ...\n";
      break;
    }
    if (index == marked_index && range) {
      const size_t offset = range->data() - line.data();
      message += format_excerpt(line, line.substr(offset, range->size())) + "\n";
    } else if (index + kContextLineCount >= marked_index) {
      message += format_source_line(line) + "\n";
    } else if (index == 0) {
      message += "  ...\n";
    }
    ++index;
  }
}

}  // namespace

std::string format_failure(const std::exception& error, std::string_view statement, SourceLocation start) {
  const auto* source_error = dynamic_cast<const SourceError*>(&error);
  const std::optional<std::string_view> range = source_error ? source_error->find_range(statement) : std::nullopt;
  const size_t line_index = range ? std::count(statement.data(), range->data(), '\n') : 0;
  start.line += line_index;
  std::string message =
      format_text("FAILED: {}\n", Error(start, range ? source_error->get_cause() : get_cause(error)).what());
  append_statement_lines(message, statement, line_index, range);
  return message;
}

}  // namespace hiveless
