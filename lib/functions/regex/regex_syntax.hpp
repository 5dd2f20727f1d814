// The syntax tree of a java.util.regex pattern, and its translation for RE2 and PCRE2.
#pragma once

#include <cstdint>
#include <string>

#include "functions/regex/code_point_set.hpp"

namespace hiveless {

inline constexpr int kUnboundedRepetition = INT32_MAX;

// Flags are resolved during parsing: a case-insensitive letter is a set of two characters.
struct RegexNode {
  enum class Kind : uint8_t {
    characters,
    sequence,
    alternation,
    capture,
    repetition,      // `pcre2_text` is the suffix of the quantifier: nothing, `?` or `+`
    special_group,   // look-ahead or atomic; `pcre2_text` opens it
    look_behind,     // `pcre2_text` opens it
    assertion,       // printed as `re2_text` or `pcre2_text`
    back_reference,  // to group `min_count`; `pcre2_text` opens a group that sets the case flag
  };

  Kind kind = Kind::sequence;
  CodePointSet characters{};
  std::vector<RegexNode> children{};
  int min_count = 0;
  int max_count = 0;
  std::string_view pcre2_text{};
  std::string_view re2_text{};
};

// The constructs that RE2 lacks, or that it evaluates as Java does only on some subjects.
struct RegexFeatures {
  bool needs_backtracking = false;
  bool has_end_anchor = false;     // `$` or `\Z`, which also match before a final line terminator
  bool has_line_anchor = false;    // `^` or `$` under (?m)
  bool has_word_boundary = false;  // which in Java depends on combining marks
  bool has_empty_loop = false;     // a repeated item that can be empty: RE2 may choose another match
};

struct ParsedRegex {
  RegexNode root;
  std::vector<std::string> group_names;  // one per capturing group; empty for an unnamed group
  RegexFeatures features;
};

// Throws UsageError, whose message describes the syntax error.
ParsedRegex parse_java_regex(std::string_view pattern);

enum class RegexDialect : uint8_t { re2, pcre2 };
std::string translate_regex(const ParsedRegex& regex, RegexDialect dialect);

}  // namespace hiveless
