// The stored format of partial results: the key columns, and a last column of serialized states whose name describes
// the query. docs/formats.md specifies it.
#pragma once

#include <optional>
#include <string>

#include "memory/arena.hpp"
#include "memory/buffer.hpp"

namespace hiveless {

// Keys are stored with this separator, whatever the input's.
inline constexpr char kPartialKeySeparator = ',';

struct PartialHeader {
  std::string groups;  // the text of -g and -a, without spacing
  std::string items;
  std::string input_types;  // the input columns that the query uses
  bool is_lenient = false;
};

bool is_state_column(std::string_view name);
std::string format_state_column_name(const PartialHeader& header);
// Throws Error if `name` is not that of a state column in a known version.
PartialHeader parse_state_column_name(std::string_view name);

// Removes the white space outside quotes.
std::string remove_spacing(std::string_view text);

// Appends a CRC-32 to `bytes` and returns them as base64.
std::string_view encode_with_checksum(Buffer& bytes, Arena& arena);
// Returns nothing if the text is damaged.
std::optional<std::string_view> decode_with_checksum(std::string_view text, Arena& arena);

}  // namespace hiveless
