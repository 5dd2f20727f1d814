// Errors that point at a range of HiveQL text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/error.hpp"

namespace hiveless {

class SourceError : public UsageError {
 public:
  // `message` is the result of what(); `cause` is the same without an excerpt.
  SourceError(const std::string& message, std::string_view cause, std::string_view range);

  std::string_view get_cause() const { return std::string_view(what()).substr(0, cause_size_); }

  // The marked range, if it lies within `text`.
  std::optional<std::string_view> find_range(std::string_view text) const;

 private:
  size_t cause_size_;
  uintptr_t range_address_;  // not a pointer, because the text may be destroyed before the error is handled
  size_t range_size_;
};

// Throws SourceError with `message` and, under it, an excerpt of `text` in which the substring `range` is marked.
[[noreturn]] void throw_at(std::string_view text, std::string_view range, std::string_view message);

// Throws SourceError without an excerpt. The driver adds the line and the caret if `range` is in the current statement.
[[noreturn]] void throw_at(std::string_view range, std::string_view message);

// One indented line: the start of `line`, safe to print.
std::string format_source_line(std::string_view line);

// Two indented lines: the part of `text` around its substring `range`, and carets under `range`.
std::string format_excerpt(std::string_view text, std::string_view range);

}  // namespace hiveless
