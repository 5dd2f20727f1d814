// Text as a JSON string.
#pragma once

#include <string_view>

#include "common/bytes.hpp"
#include "common/simd.hpp"

namespace hiveless {

inline constexpr ByteSet kJsonEscapedBytes{"\"\\", true};

// With its quotes and escapes.
size_t json_string_size(std::string_view text);
char* print_json_string(char* to, std::string_view text);

// As copy_padded, for a cell that has been searched for kJsonEscapedBytes.
inline char* print_json_cell(char* to, std::string_view cell, bool needs_escapes) {
  return needs_escapes ? print_json_string(to, cell) : store(copy_padded(store(to, '"'), cell), '"');
}

}  // namespace hiveless
