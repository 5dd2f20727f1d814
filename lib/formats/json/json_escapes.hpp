// A SIMD search for the JSON escapes that need validation.
#pragma once

#include <string_view>

namespace hiveless {

// Returns the offset of the next escape other than those of a quote, backslash, slash or LF, or the size of the padded
// `text`. `from` must not be inside an escape.
size_t find_rare_json_escape(std::string_view text, size_t from);

}  // namespace hiveless
