// A set of Unicode code points, and the named sets of Java's regular expressions.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace hiveless {

inline constexpr char32_t kMaxCodePoint = 0x10FFFF;

struct CodePointRange {
  char32_t first;
  char32_t last;  // inclusive
};

class CodePointSet {
 public:
  CodePointSet() = default;
  CodePointSet(char32_t first, char32_t last) : ranges_{{first, last}} {}
  // `ranges` may overlap and be in any order.
  explicit CodePointSet(std::vector<CodePointRange> ranges);

  // Ascending, and neither overlapping nor adjacent.
  const std::vector<CodePointRange>& get_ranges() const { return ranges_; }
  bool contains(char32_t code) const;

  CodePointSet operator|(const CodePointSet& other) const;
  CodePointSet operator&(const CodePointSet& other) const { return ~(~*this | ~other); }
  CodePointSet operator~() const;

 private:
  std::vector<CodePointRange> ranges_;
};

// The flags of java.util.regex.Pattern that change what a character class contains.
struct CharacterClassFlags {
  bool ignores_case = false;         // (?i)
  bool has_unicode_case = false;     // (?u)
  bool has_unicode_classes = false;  // (?U)
};

// Returns the code points that match `range` under the case flags.
CodePointSet fold_case(CodePointRange range, CharacterClassFlags flags);

// Returns the set of `\d`, `\s`, `\w`, `\h`, `\v` or one of their upper-case complements.
std::optional<CodePointSet> find_predefined_class(char32_t letter, CharacterClassFlags flags);

// Returns the set of `\p{name}`.
std::optional<CodePointSet> find_property(std::string_view name, CharacterClassFlags flags);

}  // namespace hiveless
