#include "types/json_syntax.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>

namespace hiveless {
namespace {

constexpr size_t kUnitEscapeSize = 6;  // \uXXXX

constexpr std::array<int8_t, 256> kJsonHexDigits = [] {
  std::array<int8_t, 256> values{};
  values.fill(-1);
  for (int8_t value = 0; value < 16; ++value) {
    values["0123456789abcdef"[value]] = values["0123456789ABCDEF"[value]] = value;
  }
  return values;
}();

// By the letter behind a backslash; 0 where that makes no escape.
constexpr std::array<char, 256> kJsonEscapeMeanings = [] {
  std::array<char, 256> meanings{};
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  for (size_t i = 0; i < kLetters.size(); ++i) meanings[kLetters[i]] = "\"\\/\b\f\n\r\t"[i];
  return meanings;
}();

// Negative unless the text starts with \uXXXX.
int32_t read_escaped_unit(std::string_view text) {
  if (text.size() < kUnitEscapeSize || text[0] != '\\' || text[1] != 'u') return -1;
  const auto digit = [&](size_t at) -> int32_t { return kJsonHexDigits[static_cast<uint8_t>(text[at])]; };
  return digit(2) << 12 | digit(3) << 8 | digit(4) << 4 | digit(5);
}

bool skip_json_digits(std::string_view& text) {
  const size_t size = text.size();
  while (!text.empty() && text[0] >= '0' && text[0] <= '9') text.remove_prefix(1);
  return text.size() < size;
}

bool skip_either(std::string_view& text, char one, char other) {
  const bool found = text.starts_with(one) || text.starts_with(other);
  text.remove_prefix(found ? 1 : 0);
  return found;
}

template <bool KeepNeededEscapes>
[[gnu::flatten]] char* copy_unescaped(char* to, std::string_view text) {
  for (;;) {
    const size_t plain = find_or_end(text, '\\');
    to = copy_padded(to, {text.data(), plain});
    text.remove_prefix(plain);
    // Escaped Chinese is one escape after another.
    while (text.starts_with('\\')) {
      const JsonEscape escape = read_json_escape(text);
      const size_t size = std::max<size_t>(escape.size, 1);
      if (escape.size == 0 || (KeepNeededEscapes && (escape.code < ' ' || escape.code == '"' || escape.code == '\\'))) {
        to += text.copy(to, size);
      } else if (escape.code < 0x80) {
        *to++ = static_cast<char>(escape.code);
      } else {
        const auto code = static_cast<utf8proc_int32_t>(escape.is_half_pair() ? U'?' : escape.code);
        to += utf8proc_encode_char(code, reinterpret_cast<utf8proc_uint8_t*>(to));
      }
      text.remove_prefix(size);
    }
    if (text.empty()) return to;
  }
}

}  // namespace

bool is_json_literal(std::string_view token) {
  if (token == "true" || token == "false" || token == "null") return true;
  skip_either(token, '-', '-');
  if (!skip_either(token, '0', '0') && !skip_json_digits(token)) return false;
  if (skip_either(token, '.', '.') && !skip_json_digits(token)) return false;
  if (skip_either(token, 'e', 'E')) {
    skip_either(token, '+', '-');
    if (!skip_json_digits(token)) return false;
  }
  return token.empty();
}

JsonEscape read_json_escape(std::string_view text) {
  if (const int32_t unit = read_escaped_unit(text); unit >= 0) {
    const int32_t low = unit >> 10 == 0xD800 >> 10 ? read_escaped_unit(text.substr(kUnitEscapeSize)) : -1;
    if (low >> 10 != 0xDC00 >> 10) return {kUnitEscapeSize, static_cast<char32_t>(unit)};
    return {2 * kUnitEscapeSize, static_cast<char32_t>(0x10000 + ((unit & 0x3FF) << 10) + (low & 0x3FF))};
  }
  const char meaning = text.size() > 1 ? kJsonEscapeMeanings[static_cast<uint8_t>(text[1])] : '\0';
  return {meaning != 0 ? size_t{2} : 0, static_cast<char32_t>(meaning)};
}

std::string_view unescape_json(std::string_view body, Arena& arena) {
  if (!has_json_escape(body)) return body;
  char* start = arena.allocate_for_copies(body.size());
  return {start, copy_unescaped<false>(start, body)};
}

char* copy_json_string(char* to, std::string_view token) { return copy_unescaped<true>(to, token); }

}  // namespace hiveless
