// Distinguishes JSON Lines from a JSON document.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hiveless {

enum class JsonFraming : uint8_t {
  lines,     // lines are independent, so a malformed one can be skipped
  document,  // values that span lines, or a single line too long to buffer
};

// The maximum prefix of a file that detection examines.
inline constexpr size_t kJsonHeadBytes = size_t{1} << 20;

// Returns nullopt if a longer prefix is needed. `head` must be padded.
std::optional<JsonFraming> detect_json_framing(std::string_view head, bool is_whole_file);

}  // namespace hiveless
