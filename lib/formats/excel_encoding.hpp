// Keeps a spreadsheet from evaluating or rounding the cells of Format::excel.
//
// A spreadsheet splits on the list separator of its locale, which may differ from the file's. It then ignores the
// quotes too, so text after any comma, semicolon, tab or line break may become a cell of its own.
#pragma once

#include <span>
#include <string_view>

#include "formats/dialect.hpp"
#include "memory/arena.hpp"
#include "memory/buffer.hpp"
#include "types/logical_type.hpp"

namespace hiveless {

// Prefixes an apostrophe, which forces text, to the padded cells that would be read as a formula or would lose leading
// zeros or digits, and inserts one before formulas inside a cell. Call before CSV quoting.
void escape_excel_cells(std::span<std::string_view> cells, LogicalType type, char separator, Arena& arena);

// A line that is not split at all is a formula if its first cell is a signed number. Prefixes a space to each such line
// in `text` from `start` on that could call a function or program. A correctly split cell is still read as a number.
void escape_signed_excel_lines(std::span<const std::string_view> first_cells, Buffer& text, size_t start);

}  // namespace hiveless
