// `\N`, which spells NULL in files. It is for readers and writers: in a Vector, only the mask makes a value NULL.
#pragma once

#include "vector/vector.hpp"

namespace hiveless {

inline constexpr std::array<char, 2 + kPadding> kNullMarkerStorage{'\\', 'N'};
inline constexpr std::string_view kNullMarker(kNullMarkerStorage.data(), 2);

inline bool is_null_marker(std::string_view field) { return field.size() == 2 && field[0] == '\\' && field[1] == 'N'; }

// Whether a field is NULL in a column of any type but string.
inline bool is_empty_or_null_marker(std::string_view field) { return field.empty() || is_null_marker(field); }

// Returns a text vector in which the entries that are `\N` or kNullText are masked.
Vector mask_null_markers(StringSpan fields, LogicalType type, Arena& arena);

}  // namespace hiveless
