// The strings and numbers of JSON.
#pragma once

#include <string_view>

#include "common/search.hpp"
#include "memory/arena.hpp"

namespace hiveless {

// Whether a token is a number, true, false or null. Numbers may have any size, as they are never converted.
bool is_json_literal(std::string_view token);

struct JsonEscape {
  size_t size = 0;  // 0 for a backslash that starts no escape
  char32_t code = 0;
  // Text cut off in the middle of an emoji ends like this.
  bool is_half_pair() const { return code >= 0xD800 && code < 0xE000; }
};

// Reads the escape at the start of the text.
JsonEscape read_json_escape(std::string_view text);

inline bool has_json_escape(std::string_view padded) { return find_or_end(padded, '\\') < padded.size(); }

// The padded text between a string's quotes, with its escapes replaced. Half a surrogate pair becomes `?`, as in Hive.
std::string_view unescape_json(std::string_view body, Arena& arena);

// As copy_padded, for a string token, leaving only the escapes that JSON needs.
char* copy_json_string(char* to, std::string_view token);

}  // namespace hiveless
