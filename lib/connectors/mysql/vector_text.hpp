// Converts VECTOR values between their storage format, little-endian floats, and text such as `[1,2.5]`.
#pragma once

#include <expected>
#include <string>
#include <string_view>

namespace hiveless::mysql {

// Prints each element in the fewest digits that identify it.
std::string format_vector(std::string_view bytes);

// The error is a predicate for a message, such as "would lose digits".
std::expected<std::string, std::string_view> parse_vector(std::string_view text);

}  // namespace hiveless::mysql
