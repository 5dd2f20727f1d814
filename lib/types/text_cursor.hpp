// Reads short text from left to right.
#pragma once

#include <optional>
#include <string_view>

#include "types/text.hpp"

namespace hiveless {

struct TextCursor {
  std::string_view rest;

  bool done() const { return rest.empty(); }

  bool take(std::string_view expected) {
    if (!rest.starts_with(expected)) return false;
    rest.remove_prefix(expected.size());
    return true;
  }

  // Ignores letter case.
  bool take_word(std::string_view lower_word) {
    if (!is_word(rest.substr(0, lower_word.size()), lower_word)) return false;
    rest.remove_prefix(lower_word.size());
    return true;
  }

  // Returns whether it skipped any.
  bool skip_spaces() {
    const size_t before = rest.size();
    while (rest.starts_with(' ')) rest.remove_prefix(1);
    return rest.size() < before;
  }

  size_t digits_ahead() const { return std::find_if_not(rest.begin(), rest.end(), is_digit) - rest.begin(); }

  // Reads from `min_digits` to `max_digits` digits, which is at most nine.
  bool take_number(size_t min_digits, size_t max_digits, int& value) {
    size_t count = 0;
    int number = 0;
    for (; count < max_digits && count < rest.size() && is_digit(rest[count]); ++count) {
      number = number * 10 + (rest[count] - '0');
    }
    if (count < min_digits) return false;
    rest.remove_prefix(count);
    value = number;
    return true;
  }
};

}  // namespace hiveless
