#include "functions/regex/regex_scanner.hpp"

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/utf8.hpp"

namespace hiveless {
namespace {

bool is_ascii_letter_code(char32_t code) { return (code | 0x20) >= 'a' && (code | 0x20) <= 'z'; }

int get_digit_value(char32_t code) {
  if (code >= '0' && code <= '9') return static_cast<int>(code - '0');
  return is_ascii_letter_code(code) ? static_cast<int>((code | 0x20) - 'a') + 10 : INT32_MAX;
}

}  // namespace

// Rewrites `\Q...\E` as escapes, so that the rest of the parser does not see quoting.
RegexScanner::RegexScanner(std::string_view pattern) {
  bool is_quoted = false;
  bool is_escaped = false;
  while (!pattern.empty()) {
    if (!is_escaped && pattern.starts_with(is_quoted ? "\\E" : "\\Q")) {
      is_quoted = !is_quoted;
      pattern.remove_prefix(2);
      continue;
    }
    const auto [code, size] = decode_character(pattern);
    if (code < 0) throw UsageError("it is not valid UTF-8");
    pattern.remove_prefix(size);
    if (is_quoted && get_digit_value(code) < 10) {
      codes_ += U"\\x3";
    } else if (is_quoted && !is_ascii_letter_code(code)) {
      codes_ += U'\\';
    }
    codes_ += static_cast<char32_t>(code);
    is_escaped = !is_quoted && !is_escaped && code == '\\';
  }
}

char32_t RegexScanner::peek() {
  for (bool is_in_comment = false; flags.has_comments && position_ < codes_.size(); ++position_) {
    const char32_t code = codes_[position_];
    is_in_comment = code == '#' || (is_in_comment && code != '\n' && (flags.has_unix_lines || code != '\r'));
    if (!is_in_comment && code != ' ' && (code < '\t' || code > '\r')) break;
  }
  return peek_raw(0);
}

char32_t RegexScanner::read() {
  const char32_t code = peek();
  ++position_;
  return code;
}

bool RegexScanner::consume(char32_t expected) {
  if (peek() != expected) return false;
  ++position_;
  return true;
}

std::string RegexScanner::read_name(char32_t terminator) {
  std::string name;
  while (!consume(terminator)) {
    if (peek() == kEnd) throw UsageError(format_text("missing {}", static_cast<char>(terminator)));
    append_character(name, read());
  }
  return name;
}

char32_t RegexScanner::read_digits(int base, int min_count, int max_count) {
  char32_t value = 0;
  int count = 0;
  for (; count < max_count && value <= kMaxCodePoint && get_digit_value(peek()) < base; ++count) {
    value = value * base + get_digit_value(read());
  }
  if (count < min_count || value > kMaxCodePoint) throw UsageError("invalid numeric escape sequence");
  return value;
}

char32_t RegexScanner::read_utf16_escape() {
  const char32_t high = read_digits(16, 4, 4);
  if (high >> 10 != 0xD800 >> 10 || peek() != '\\' || peek_raw(1) != 'u') return high;
  const size_t start = position_;
  advance(2);
  const char32_t low = read_digits(16, 4, 4);
  if (low >> 10 == 0xDC00 >> 10) return 0x10000 + ((high & 0x3FF) << 10 | (low & 0x3FF));
  position_ = start;
  return high;
}

char32_t RegexScanner::read_character() {
  char32_t code = read();
  if (code != '\\') return code;
  code = peek_raw(0);
  advance(1);
  if (const size_t index = std::u32string_view(U"aefnrtv").find(code); index != std::u32string_view::npos) {
    return U"\a\x1B\f\n\r\t\v"[index];
  }
  if (code == '0') return read_digits(8, 1, peek() <= '3' ? 3 : 2);
  if (code == 'u') return read_utf16_escape();
  if (code == 'c' && peek() != kEnd) return read() ^ 0x40;
  if (code == 'x') {
    if (!consume('{')) return read_digits(16, 2, 2);
    code = read_digits(16, 1, INT32_MAX);
    if (!consume('}')) throw UsageError("missing }");
    return code;
  }
  if (code == kEnd) throw UsageError("trailing \\");
  if (get_digit_value(code) != INT32_MAX) {
    throw UsageError(format_text("unsupported escape sequence \\{}", static_cast<char>(code)));
  }
  return code;
}

std::optional<CodePointSet> RegexScanner::read_class_escape() {
  if (peek() != '\\') return std::nullopt;
  const char32_t letter = peek_raw(1);
  if (letter != 'p' && letter != 'P') {
    auto set = find_predefined_class(letter, flags);
    if (set) advance(2);
    return set;
  }
  advance(2);
  std::string name;
  if (consume('{')) {
    name = read_name('}');
  } else if (peek() != kEnd) {
    append_character(name, read());
  }
  const auto set = find_property(name, flags);
  if (!set) throw UsageError(format_text("unknown character property {}", quote_for_message(name)));
  return letter == 'P' ? ~*set : *set;
}

CodePointSet RegexScanner::read_class_item(int depth) {
  if (consume('[')) return read_class(depth + 1);
  // At the start of a range, `\v` is the vertical tab.
  const bool is_vertical_tab = depth > 0 && peek_raw(1) == 'v' && peek_raw(2) == '-';
  if (auto set = is_vertical_tab ? std::nullopt : read_class_escape()) return std::move(*set);
  const char32_t first = read_character();
  char32_t last = first;
  if (depth > 0 && peek() == '-' && peek_raw(1) != '[' && peek_raw(1) != ']') {
    advance(1);
    last = read_character();
  }
  if (last == kEnd) throw UsageError("missing ]");
  if (last < first) throw UsageError("invalid character range");
  return fold_case({first, last}, flags);
}

// A class is an intersection of unions, and `^` negates all of it.
CodePointSet RegexScanner::read_class(int depth) {
  if (depth > kMaxDepth) throw UsageError(format_text("classes are nested more than {} deep", kMaxDepth));
  const bool is_negated = peek_raw(0) == '^';
  if (is_negated) advance(1);
  CodePointSet intersection(0, kMaxCodePoint);
  for (bool is_first = true;;) {
    std::vector<CodePointRange> ranges;
    bool has_items = false;
    while ((is_first || peek() != ']') && (peek() != '&' || peek_raw(1) != '&')) {
      ranges.append_range(read_class_item(depth).get_ranges());
      has_items = true;
      is_first = false;
    }
    if (has_items) intersection = intersection & CodePointSet(std::move(ranges));
    if (consume(']')) return is_negated ? ~intersection : intersection;
    advance(2);
  }
}

}  // namespace hiveless
