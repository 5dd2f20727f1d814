// UTF-8 text, counted in characters. A byte that is not UTF-8 passes through.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "types/digits.hpp"

namespace hiveless {

inline bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

// The bytes among the first `size` of a word that continue a character.
inline size_t count_continuations(const char* from, size_t size) {
  const uint64_t word = load_prefix(from, size);
  return (((word & ~(word << 1) & kHighBits) >> 7) * kEachByte) >> 56;
}

// For padded text.
inline size_t count_characters(std::string_view text) {
  size_t count = text.size();
  for (size_t at = 0; at < text.size(); at += 8) count -= count_continuations(text.data() + at, text.size() - at);
  return count;
}

// The bytes of the first `count` characters of padded text, or of all where it has fewer.
inline size_t character_bytes(std::string_view text, size_t count) {
  if (count >= text.size()) return text.size();
  size_t at = 0;
  for (; count >= 8 && at + 8 <= text.size(); at += 8) count -= 8 - count_continuations(text.data() + at, 8);
  if (count < 8 && at + count < text.size() && (load_prefix(text.data() + at, count + 1) & kHighBits) == 0) {
    return at + count;
  }
  for (; at < text.size(); ++at) {
    if (starts_character(text[at]) && count-- == 0) break;
  }
  return at;
}

// The first character of text that is not empty.
inline std::string_view first_character(std::string_view text) {
  size_t size = 1;
  while (size < text.size() && !starts_character(text[size])) ++size;
  return text.substr(0, size);
}

// Byte order of padded text. Most pairs differ in their first word.
inline int compare_padded(std::string_view a, std::string_view b) {
  const uint64_t x = load_sort_prefix(a);
  const uint64_t y = load_sort_prefix(b);
  if (x != y) return compare_three_way(x, y);
  return a.size() <= 8 || b.size() <= 8 ? compare_three_way(a.size(), b.size()) : compare_three_way(a.compare(b), 0);
}

enum class LetterCase : uint8_t { lower, upper };

// Writes at most twice as many bytes as `text` has, and returns their end.
char* change_case(char* to, std::string_view text, LetterCase letter_case);
std::string to_lower_case(std::string_view text);

// Whether `text` is the ASCII `lower_word`, in any letter case.
bool is_word(std::string_view text, std::string_view lower_word);

bool has_full_width_digit(std::string_view text);

// Those of `names` that `name` may be a typo of, nearest first, as "'a' or 'b'"; empty if there are none.
std::string find_nearest_names(std::string_view name, const std::vector<std::string_view>& names);

}  // namespace hiveless
