#include "parser/source_error.hpp"

#include <bit>

#include "common/format.hpp"
#include "common/utf8.hpp"
#include "types/text.hpp"

namespace hiveless {
namespace {

constexpr size_t kContextBytes = 60;

// Returns the first offset at or after `offset` that is not inside a character.
size_t find_character_start(std::string_view text, size_t offset) {
  const size_t limit = std::min(offset + 3, text.size());
  while (offset < limit && !starts_character(text[offset])) ++offset;
  return std::min(offset, limit);
}

// Appends `text` with control characters replaced by spaces, and returns its width on a terminal.
size_t append_printable(std::string_view text, std::string& line) {
  size_t width = 0;
  while (!text.empty()) {
    const Character character = decode_character(text);
    const bool printable = character.code >= 0 && utf8proc_category(character.code) != UTF8PROC_CATEGORY_CC;
    line += printable ? text.substr(0, character.size) : " ";
    width += printable ? character.columns() : 1;
    text.remove_prefix(character.size);
  }
  return width;
}

}  // namespace

SourceError::SourceError(const std::string& message, std::string_view cause, std::string_view range)
    : UsageError(message),
      cause_size_(cause.size()),
      range_address_(std::bit_cast<uintptr_t>(range.data())),
      range_size_(range.size()) {}

std::optional<std::string_view> SourceError::find_range(std::string_view text) const {
  const uintptr_t offset = range_address_ - std::bit_cast<uintptr_t>(text.data());
  if (offset > text.size() || range_size_ > text.size() - offset) return std::nullopt;
  return text.substr(offset, range_size_);
}

std::string format_source_line(std::string_view line) {
  const size_t size = find_character_start(line, 2 * kContextBytes);
  std::string result = "  ";
  append_printable(line.substr(0, size), result);
  return size < line.size() ? result + "..." : result;
}

std::string format_excerpt(std::string_view text, std::string_view range) {
  const size_t start = range.data() - text.data();
  const size_t end = find_character_start(text, start + std::min(range.size(), kContextBytes));
  const size_t from = std::min(start, find_character_start(text, start - std::min(start, kContextBytes)));
  const size_t to = find_character_start(text, end + kContextBytes);
  std::string line = from > 0 ? "..." : "";
  size_t indent = line.size();
  indent += append_printable(text.substr(from, start - from), line);
  const size_t width = append_printable(text.substr(start, end - start), line);
  append_printable(text.substr(end, to - end), line);
  return format_text("  {}{}\n  {}{}", line, to < text.size() ? "..." : "", std::string(indent, ' '),
                     std::string(std::max<size_t>(width, 1), '^'));
}

void throw_at(std::string_view text, std::string_view range, std::string_view message) {
  const SourceError error(std::string(message), message, range);
  if (!error.find_range(text)) throw SourceError(error);
  throw SourceError(format_text("{}\n{}", message, format_excerpt(text, range)), message, range);
}

void throw_at(std::string_view range, std::string_view message) {
  throw SourceError(std::string(message), message, range);
}

}  // namespace hiveless
