#include "types/json_text.hpp"

#include <algorithm>
#include <array>

namespace hiveless {
namespace {

// The letter that follows the backslash in each byte's escape, or 0.
constexpr auto kJsonEscapes = [] {
  std::array<char, 256> letters{};
  std::fill_n(letters.begin(), ' ', 'u');
  constexpr std::string_view kBytes = "\"\\\b\f\n\r\t";
  for (size_t i = 0; i < kBytes.size(); ++i) letters[kBytes[i]] = "\"\\bfnrt"[i];
  return letters;
}();

}  // namespace

size_t json_string_size(std::string_view text) {
  size_t size = text.size() + 2;
  for (const unsigned char byte : text) {
    if (const char letter = kJsonEscapes[byte]; letter != 0) size += letter == 'u' ? 5 : 1;
  }
  return size;
}

char* print_json_string(char* to, std::string_view text) {
  *to++ = '"';
  for (const unsigned char byte : text) {
    const char letter = kJsonEscapes[byte];
    if (letter == 0) {
      *to++ = static_cast<char>(byte);
      continue;
    }
    *to++ = '\\';
    *to++ = letter;
    if (letter != 'u') continue;
    to = std::copy_n(byte < 16 ? "000" : "001", 3, to);
    *to++ = "0123456789abcdef"[byte & 15];
  }
  *to++ = '"';
  return to;
}

}  // namespace hiveless
