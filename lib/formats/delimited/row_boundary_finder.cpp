#include "formats/delimited/row_boundary_finder.hpp"

#include <array>
#include <cstring>
#include <utility>

namespace hiveless {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

size_t find_last(std::string_view text, char byte) {
  const void* found = text.empty() ? nullptr : memrchr(text.data(), byte, text.size());
  return found == nullptr ? kNotFound : static_cast<const char*>(found) - text.data();
}

// Returns the offset after the last line end in block[from, to), or 0. A CR that ends the block may start a CRLF and is
// ignored.
size_t find_offset_after_last_line(std::string_view block, size_t from, size_t to) {
  if (to == block.size() && to > from && block[to - 1] == '\r') --to;
  const size_t after_lf = from + (find_last(block.substr(from, to - from), '\n') + 1);
  const size_t after_cr = after_lf + (find_last(block.substr(after_lf, to - after_lf), '\r') + 1);
  return after_cr == from ? 0 : after_cr;
}

size_t find_offset_after_first_line(std::string_view text, size_t from) {
  const size_t found = text.find_first_of("\r\n", from);
  if (found == kNotFound) return text.size();
  return found + (text.substr(found, 2) == "\r\n" ? 2 : 1);
}

size_t find_last_content_byte(std::string_view text, char separator) {
  const std::array<char, 3> delimiters{separator, '\r', '\n'};
  return text.find_last_not_of(delimiters.data(), kNotFound, delimiters.size());
}

}  // namespace

size_t find_last_line_end(std::string_view block) { return find_offset_after_last_line(block, 0, block.size()); }

size_t find_end_of_content_rows(std::string_view rows, char separator) {
  const size_t content = find_last_content_byte(rows, separator);
  return content == kNotFound ? 0 : find_offset_after_first_line(rows, content);
}

size_t RowBoundaryFinder::find_last_row_end(std::string_view block) {
  size_t end = dialect_.quoting ? find_last_unquoted_line_end(block) : find_last_line_end(block);
  if (!defers_filler_rows_ || block.empty()) return end;
  // If no LF follows the previous block's final CR, that row is complete and the next line end belongs to another row.
  if (std::exchange(ended_in_cr_, block.ends_with('\r') && state_ != State::quoted) && !block.starts_with('\n')) {
    has_content_after_boundary_ = false;
  }
  if (end > 0) {
    const std::string_view rows = block.substr(0, end);
    end = find_end_of_content_rows(rows, dialect_.separator);
    if (end == 0 && has_content_after_boundary_) end = find_offset_after_first_line(rows, 0);
  }
  has_content_after_boundary_ = (end == 0 && has_content_after_boundary_) ||
                                find_last_content_byte(block.substr(end), dialect_.separator) != kNotFound;
  return end;
}

size_t RowBoundaryFinder::find_last_unquoted_line_end(std::string_view block) {
  if (state_ != State::quoted && !block.empty() && block.find('"') == kNotFound) {
    state_ = is_delimiter(block.back()) ? State::field_start : State::unquoted;
    return find_last_line_end(block);
  }
  for (size_t lookback_bytes = 1024;; lookback_bytes *= 8) {
    const size_t from =
        lookback_bytes < block.size() ? find_unquoted_offset_before(block, block.size() - lookback_bytes) : 0;
    State state = from == 0 ? state_ : State::unquoted;
    const size_t end = scan_quotes_from(block, from, state);
    if (end > 0 || from == 0) {
      state_ = state;
      return end;
    }
  }
}

// A single quote character after an ordinary byte either closes a field or is data in an unquoted one, so the next byte
// is outside quotes whatever precedes it. Returns the offset of such a byte, or 0.
size_t RowBoundaryFinder::find_unquoted_offset_before(std::string_view block, size_t position) const {
  for (size_t quote = find_last(block.substr(0, position), '"'); quote != kNotFound && quote > 0;
       quote = find_last(block.substr(0, quote), '"')) {
    if (!is_delimiter(block[quote - 1]) && block[quote - 1] != '"' && block[quote + 1] != '"') return quote + 1;
  }
  return 0;
}

// Runs the quoting state machine from offset `from`, where `state` is known, and returns the last row end.
size_t RowBoundaryFinder::scan_quotes_from(std::string_view block, size_t from, State& state) const {
  size_t row_end = 0;
  while (from < block.size()) {
    const size_t quote = std::min(block.find('"', from), block.size());
    if (state != State::quoted && quote > from) {
      row_end = std::max(row_end, find_offset_after_last_line(block, from, quote));
      state = is_delimiter(block[quote - 1]) ? State::field_start : State::unquoted;
    }
    if (quote < block.size() && state != State::unquoted) {
      state = state == State::quoted ? State::after_quote : State::quoted;
    }
    from = quote + 1;
  }
  return row_end;
}

}  // namespace hiveless
