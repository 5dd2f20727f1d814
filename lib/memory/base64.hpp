#pragma once

#include <optional>
#include <string_view>

#include "memory/arena.hpp"

namespace hiveless {

std::string_view to_base64(std::string_view bytes, Arena& arena);

// Returns nullopt if `text` is not valid base64.
std::optional<std::string_view> from_base64(std::string_view text, Arena& arena);

}  // namespace hiveless
