#include "formats/json/json_framing.hpp"

#include "common/bytes.hpp"
#include "formats/json/json_boundary_finder.hpp"
#include "formats/lines.hpp"

namespace hiveless {
namespace {

bool starts_with_bracket(std::string_view line) { return line.starts_with('[') || line.starts_with('{'); }

bool is_complete_value(std::string_view line) {
  JsonBoundaryFinder finder;
  finder.find_last_row_end(line);
  return starts_with_bracket(line) && finder.depth == 0 && (line.ends_with(']') || line.ends_with('}'));
}

}  // namespace

// A first line with unclosed brackets either starts a document or is a malformed line of JSON Lines. In a document, two
// complete values cannot be adjacent without a comma, and the last line cannot be a complete value.
std::optional<JsonFraming> detect_json_framing(std::string_view head, bool is_whole_file) {
  const bool is_head_truncated = head.size() > kJsonHeadBytes;
  const bool includes_end = is_whole_file && !is_head_truncated;
  JsonBoundaryFinder finder;
  size_t line_count = 0;
  bool was_complete = false;
  for (LineSplitter lines(head.substr(0, kJsonHeadBytes)); !lines.done();) {
    const std::string_view line = trim_text(lines.next());
    if (line.empty()) continue;
    const bool is_first = line_count++ == 0;
    if (is_first && !starts_with_bracket(line)) return JsonFraming::lines;
    if (!lines.was_ended() && !includes_end) {
      if (is_first && is_head_truncated && line.starts_with('{')) return JsonFraming::lines;
      break;
    }
    finder.find_last_row_end(line);
    if (is_first && (finder.depth == 0 || finder.is_in_string)) return JsonFraming::lines;
    if (finder.depth == 0) return JsonFraming::document;
    finder.is_in_string = finder.is_escaped = false;
    const bool is_complete = is_complete_value(line);
    if (is_complete && was_complete) return JsonFraming::lines;
    was_complete = is_complete;
  }
  if (includes_end) return was_complete || line_count <= 1 ? JsonFraming::lines : JsonFraming::document;
  if (is_head_truncated) return line_count == 0 ? JsonFraming::lines : JsonFraming::document;
  return std::nullopt;
}

}  // namespace hiveless
