// UTF-8 decoding of single code points.
#pragma once

#include <utf8proc.h>

#include <array>
#include <string>
#include <string_view>

namespace hiveless {

struct Character {
  int32_t code;  // negative for a byte that is not UTF-8
  size_t size;   // in bytes, at least one

  // The display width, which is 2 for a Chinese character.
  size_t columns() const { return code < 0x80 ? 1 : utf8proc_charwidth(code); }
};

// Decodes the first code point of `text`, which must not be empty.
inline Character decode_character(std::string_view text) {
  if (static_cast<unsigned char>(text[0]) < 0x80) return {text[0], 1};
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                                 static_cast<utf8proc_ssize_t>(text.size()), &code);
  return size > 0 ? Character{code, static_cast<size_t>(size)} : Character{-1, 1};
}

inline void append_character(std::string& text, char32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(static_cast<int32_t>(code), bytes.data()));
}

}  // namespace hiveless
