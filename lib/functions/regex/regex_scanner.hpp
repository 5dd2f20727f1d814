// The character-level part of parsing a java.util.regex pattern: flags, escapes and character classes.
#pragma once

#include <string>

#include "functions/regex/code_point_set.hpp"

namespace hiveless {

struct RegexFlags : CharacterClassFlags {
  bool is_multiline = false;     // (?m)
  bool dot_matches_all = false;  // (?s)
  bool has_unix_lines = false;   // (?d)
  bool has_comments = false;     // (?x)
};

// All methods throw UsageError on a syntax error.
class RegexScanner {
 public:
  static constexpr char32_t kEnd = kMaxCodePoint + 1;
  static constexpr int kMaxDepth = 100;

  explicit RegexScanner(std::string_view pattern);

  // These skip white space and comments under (?x).
  char32_t peek();
  char32_t read();
  bool consume(char32_t expected);

  // Returns the character `offset` positions ahead, without skipping anything.
  char32_t peek_raw(size_t offset) const {
    return position_ + offset < codes_.size() ? codes_[position_ + offset] : kEnd;
  }
  void advance(size_t count) { position_ += count; }

  // Reads the text up to `terminator`, and consumes that too.
  std::string read_name(char32_t terminator);
  // Reads one character, escape or bracketed class.
  CodePointSet read_characters() { return read_class_item(0); }

  RegexFlags flags;

 private:
  // `depth` is the number of enclosing brackets.
  CodePointSet read_class_item(int depth);
  CodePointSet read_class(int depth);
  std::optional<CodePointSet> read_class_escape();
  char32_t read_character();
  char32_t read_digits(int base, int min_count, int max_count);
  char32_t read_utf16_escape();

  std::u32string codes_;
  size_t position_ = 0;
};

}  // namespace hiveless
