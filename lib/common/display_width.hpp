// The width of UTF-8 text in terminal columns.
#pragma once

#include <algorithm>
#include <string_view>

#include "common/utf8.hpp"

namespace hiveless {

// A Chinese character takes two columns, and a combining mark none.
inline size_t get_display_width(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text.size();
  size_t width = 0;
  while (!text.empty()) {
    const Character character = decode_character(text);
    width += character.columns();
    text.remove_prefix(character.size);
  }
  return width;
}

}  // namespace hiveless
