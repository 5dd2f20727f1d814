// Assembles rows from columns of text, which is the inner loop of all output.
#pragma once

#include <span>

#include "formats/dialect.hpp"
#include "memory/buffer.hpp"
#include "vector/vector.hpp"

namespace hiveless {

// Cell i is parts[0][i], the separator, parts[1][i] and so on.
StringSpan concatenate(std::span<const StringSpan> parts, char separator, Arena& arena);

// Appends such cells as the lines of a table of `row_width` columns.
void append_lines(std::span<const StringSpan> parts, Dialect dialect, size_t row_width, Buffer& out);

}  // namespace hiveless
