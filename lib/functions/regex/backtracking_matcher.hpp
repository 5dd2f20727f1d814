// A compiled PCRE2 pattern with limits on steps and stack. One instance serves one thread.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace hiveless {

class BacktrackingMatcher {
 public:
  enum class Result : uint8_t { match, no_match, limit_exceeded };

  // The callout `(?C)` in `pattern` succeeds only at the `previous_end` that find() receives.
  explicit BacktrackingMatcher(std::string_view pattern);
  ~BacktrackingMatcher();

  // Returns the compilation error, or an empty string.
  const std::string& get_error() const { return error_; }

  // Searches `text` from byte `from`. A group that did not participate has no data().
  Result find(std::string_view text, size_t from, std::span<std::string_view> groups, size_t previous_end = 0);

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
  size_t previous_end_ = 0;
  std::string error_;
};

}  // namespace hiveless
