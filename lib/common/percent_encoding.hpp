// Percent-encoded text, as in URLs and partition directory names.
#pragma once

#include <charconv>
#include <string>
#include <string_view>

namespace hiveless {

// Replaces each `%XX` by its byte. A `%` without two hexadecimal digits is kept.
inline std::string decode_percent_escapes(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    const bool is_escape =
        text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return decoded;
}

}  // namespace hiveless
