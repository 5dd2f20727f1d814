// Finds the last row boundary in a block of delimited text, usually by examining only its end.
#pragma once

#include <string_view>

#include "formats/delimited/scanner.hpp"

namespace hiveless {

class RowBoundaryFinder {
 public:
  // With `defers_filler_rows`, lines that hold only separators stay after the boundary until a row with content
  // follows, because at the end of a file they are not rows.
  RowBoundaryFinder(CsvDialect dialect, bool defers_filler_rows)
      : dialect_(dialect), defers_filler_rows_(defers_filler_rows) {}

  // See FileParser::find_last_row_end().
  size_t find_last_row_end(std::string_view block);

 private:
  enum class State : uint8_t { field_start, unquoted, quoted, after_quote };

  bool is_delimiter(char byte) const { return byte == dialect_.separator || byte == '\n' || byte == '\r'; }
  size_t find_last_unquoted_line_end(std::string_view block);
  size_t scan_quotes_from(std::string_view block, size_t from, State& state) const;
  size_t find_unquoted_offset_before(std::string_view block, size_t position) const;

  CsvDialect dialect_;
  bool defers_filler_rows_;
  State state_ = State::field_start;  // at the end of the last block
  bool has_content_after_boundary_ = false;
  bool ended_in_cr_ = false;
};

// FileParser::find_last_row_end() for formats whose rows are lines. A CR at the end of `block` is not a boundary yet,
// because an LF may follow.
size_t find_last_line_end(std::string_view block);

// Returns the offset of the trailing blank and separator-only lines of `rows`, which holds complete rows.
size_t find_end_of_content_rows(std::string_view rows, char separator);

}  // namespace hiveless
