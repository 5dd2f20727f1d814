// The text form of binary values.
#pragma once

#include <algorithm>
#include <string_view>

#include "memory/arena.hpp"

namespace hiveless::sqoop {

// Returns text such as `0x00FF`.
inline std::string_view encode_hex(std::string_view bytes, Arena& arena) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  const size_t size = 2 + 2 * bytes.size();
  char* const start = arena.allocate(size);
  char* to = std::copy_n("0x", 2, start);
  for (const unsigned char byte : bytes) {
    *to++ = kDigits[byte >> 4];
    *to++ = kDigits[byte & 15];
  }
  return {start, size};
}

}  // namespace hiveless::sqoop
