#include "connectors/mysql/sql_text.hpp"

#include <array>

namespace hiveless::mysql {
namespace {

// For each byte, the letter of its backslash escape; 0 if it needs none.
constexpr std::array<char, 256> kEscapeLetters = [] {
  std::array<char, 256> letters{};
  letters['\0'] = '0';
  letters['\t'] = 't';
  letters['\n'] = 'n';
  letters['\r'] = 'r';
  letters['\''] = '\'';
  letters['\\'] = '\\';
  return letters;
}();

}  // namespace

char* write_escaped(char* to, std::string_view text) {
  for (const char byte : text) {
    const char letter = kEscapeLetters[static_cast<unsigned char>(byte)];
    if (letter != 0) *to++ = '\\';
    *to++ = letter != 0 ? letter : byte;
  }
  return to;
}

std::string quote_string(std::string_view text) {
  std::string quoted(2 * text.size() + 1, '\'');
  quoted.resize(write_escaped(quoted.data() + 1, text) - quoted.data());
  return quoted + '\'';
}

}  // namespace hiveless::mysql
