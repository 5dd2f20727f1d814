// Finds the row boundaries of a JSON document by tracking only brackets and strings.
#pragma once

#include <cstdint>
#include <string_view>

namespace hiveless {

// The members carry the state from one block to the next.
struct JsonBoundaryFinder {
  // Returns the last offset in the padded `block` at which a chunk may start, or 0. That is the opening bracket of a
  // top-level value or a comma in a top-level array, so a chunk's first byte identifies its nesting depth.
  size_t find_last_row_end(std::string_view block);

  size_t depth = 0;
  bool is_in_array = false;  // the current top-level value is an array
  bool is_in_string = false;
  bool is_escaped = false;  // the next byte follows a backslash
};

}  // namespace hiveless
