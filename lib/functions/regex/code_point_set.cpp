#include "functions/regex/code_point_set.hpp"

#include <utf8proc.h>

#include <algorithm>

namespace hiveless {
namespace {

struct CaseMapping {
  char32_t code;
  char32_t upper;
  char32_t lower;  // of `upper`
};

CaseMapping get_case_mapping(char32_t code) {
  // utf8proc maps the sharp s to U+1E9E; Java leaves it unchanged.
  const int32_t upper = code == U'ß' ? U'ß' : utf8proc_toupper(static_cast<int32_t>(code));
  return {code, static_cast<char32_t>(upper), static_cast<char32_t>(utf8proc_tolower(upper))};
}

std::vector<CaseMapping> list_case_mappings() {
  constexpr char32_t kCasedCodePointLimit = 0x1F000;
  std::vector<CaseMapping> mappings;
  for (char32_t code = 0; code < kCasedCodePointLimit; ++code) {
    const CaseMapping mapping = get_case_mapping(code);
    if (mapping.upper != code || mapping.lower != code) mappings.push_back(mapping);
  }
  return mappings;
}

}  // namespace

CodePointSet::CodePointSet(std::vector<CodePointRange> ranges) {
  std::ranges::sort(ranges, {}, &CodePointRange::first);
  for (const CodePointRange range : ranges) {
    if (ranges_.empty() || range.first > ranges_.back().last + 1) ranges_.push_back(range);
    ranges_.back().last = std::max(ranges_.back().last, range.last);
  }
}

bool CodePointSet::contains(char32_t code) const {
  const auto range = std::ranges::lower_bound(ranges_, code, {}, &CodePointRange::last);
  return range != ranges_.end() && range->first <= code;
}

CodePointSet CodePointSet::operator|(const CodePointSet& other) const {
  std::vector<CodePointRange> ranges = ranges_;
  ranges.insert(ranges.end(), other.ranges_.begin(), other.ranges_.end());
  return CodePointSet(std::move(ranges));
}

CodePointSet CodePointSet::operator~() const {
  CodePointSet complement;
  char32_t next = 0;
  for (const CodePointRange range : ranges_) {
    if (range.first > next) complement.ranges_.push_back({next, range.first - 1});
    next = range.last + 1;
  }
  if (next <= kMaxCodePoint) complement.ranges_.push_back({next, kMaxCodePoint});
  return complement;
}

CodePointSet fold_case(CodePointRange range, CharacterClassFlags flags) {
  if (!flags.ignores_case) return {range.first, range.last};
  std::vector<CodePointRange> ranges{range};
  const auto is_in_range = [&](char32_t code) { return code >= range.first && code <= range.last; };
  if (!flags.has_unicode_case) {
    for (char32_t upper = 'A'; upper <= 'Z'; ++upper) {
      const char32_t lower = upper | 0x20;
      if (is_in_range(upper) || is_in_range(lower)) ranges.insert(ranges.end(), {{upper, upper}, {lower, lower}});
    }
    return CodePointSet(std::move(ranges));
  }
  if (range.first == range.last) {
    const CaseMapping mapping = get_case_mapping(range.first);
    if (mapping.upper == mapping.lower) return {range.first, range.last};
    range = {mapping.lower, mapping.lower};
    ranges.push_back(range);
  }
  static const std::vector<CaseMapping> mappings = list_case_mappings();
  for (const CaseMapping& mapping : mappings) {
    if (is_in_range(mapping.upper) || is_in_range(mapping.lower)) ranges.push_back({mapping.code, mapping.code});
  }
  return CodePointSet(std::move(ranges));
}

}  // namespace hiveless
