// Escapes values for SQL text. Identifiers are quoted by quote_identifier(), as in HiveQL.
#pragma once

#include <string>
#include <string_view>

#include "types/schema.hpp"

namespace hiveless::mysql {

// Escapes text for a quoted string or a LOAD DATA field alike, in at most twice its size. Returns the new end.
// The session must be in utf8mb4, without NO_BACKSLASH_ESCAPES.
char* write_escaped(char* to, std::string_view text);

std::string quote_string(std::string_view text);

}  // namespace hiveless::mysql
