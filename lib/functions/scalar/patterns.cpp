// Functions whose second argument is a pattern.

#include "common/format.hpp"
#include "common/search.hpp"
#include "functions/kernel/kernel.hpp"
#include "functions/operators/conversions.hpp"
#include "functions/operators/operators.hpp"
#include "functions/regex/regex.hpp"
#include "functions/registry.hpp"
#include "functions/scalar/like.hpp"
#include "functions/scalar/split.hpp"
#include "types/text.hpp"
#include "vector/nested/nested_values.hpp"

namespace hiveless {
namespace {

constexpr int64_t kUnknownGroup = INT64_MAX;

// The regular expression of each row, which is nearly always that of the last.
class RowPatterns {
 public:
  RowPatterns(KernelContext& call, StringSpan patterns) : call_(call), patterns_(patterns) {}

  // Reports an invalid pattern as a row error and returns nullptr.
  const Regex* get_regex(size_t i) {
    if (regex_ == nullptr || patterns_[i].data() != last_.data() || patterns_[i].size() != last_.size()) {
      last_ = patterns_[i];
      regex_ = &Regex::get_cached(last_);
      group_count_ = regex_->get_group_count();
      groups_.resize(group_count_ + 1);
    }
    if (regex_->get_error().empty()) return regex_;
    call_.report_error(i, *call_.node.operands[1], last_, "is not a regular expression", regex_->get_error());
    return nullptr;
  }

  // Whether the last pattern has this group; if not, reports a row error.
  bool has_group(size_t i, int64_t group) {
    if (static_cast<uint64_t>(group) <= group_count_) return true;
    call_.report_error(
        i, *call_.node.operands[1], last_,
        group == kUnknownGroup ? "lacks a group that the replacement names" : format_text("has no group {}", group));
    return false;
  }

  // Returns storage for the groups of the last pattern, up to number `last_group`.
  std::span<std::string_view> get_groups(size_t last_group) { return std::span(groups_).first(last_group + 1); }

 private:
  KernelContext& call_;
  StringSpan patterns_;
  std::string_view last_;
  const Regex* regex_ = nullptr;
  size_t group_count_ = 0;
  std::vector<std::string_view> groups_;
};

// Calls `on_match(before)` with the text since the last match, and returns the text after all, as Java finds them.
template <typename OnMatch>
std::string_view for_each_match(const Regex& regex, std::string_view text, std::span<std::string_view> groups,
                                OnMatch on_match) {
  size_t done = 0;
  for (size_t from = 0; regex.find(text, from, groups, done);) {
    const size_t start = groups[0].data() - text.data();
    on_match(text.substr(done, start - done));
    from = done = start + groups[0].size();
    if (!groups[0].empty()) continue;
    if (done == text.size()) break;
    from += first_character(text.substr(done)).size();
  }
  return text.substr(done);
}

// A constant pattern is checked before any row is read.
const Regex* check_constant_pattern(const Arguments& call) {
  const auto pattern = get_constant_text(call[1]);
  const Regex* regex = pattern ? &Regex::get_cached(*pattern) : nullptr;
  if (regex == nullptr || regex->get_error().empty()) return regex;
  throw UsageError(format_text("{} is not a regular expression: {}; inside quotes, write each backslash twice",
                               quote_for_message(*pattern), regex->get_error()));
}

const Node& build_rlike(Arguments& call) {
  check_constant_pattern(call);
  return call.expressions.add_condition(call.name, call.nodes, [](KernelContext& rlike) {
    const auto in = rlike.operands();
    RowPatterns patterns(rlike, in[1].text);
    const TriStateVector truths(combine_null_masks(in, rlike.size(), rlike.arena()), rlike.size());
    for (size_t i = 0; i < truths.size(); ++i) {
      const Regex* regex = truths[i] == 0 ? patterns.get_regex(i) : nullptr;
      // In Hive an empty pattern matches nothing.
      truths[i] =
          regex == nullptr ? kUnknown : truth(!in[1].text[i].empty() && regex->find(in[0].text[i], 0, {}), false);
    }
    return truths;
  });
}

Vector compute_regexp_extract(KernelContext& call) {
  const auto in = call.operands();
  RowPatterns patterns(call, in[1].text);
  return map_text(call, in, [&](size_t i) {
    const int64_t group_index = in.size() > 2 ? in[2].integers()[i] : 1;
    const Regex* regex = patterns.get_regex(i);
    if (regex == nullptr || !patterns.has_group(i, group_index)) return kNullText;
    const auto groups = patterns.get_groups(group_index);
    if (!regex->find(in[0].text[i], 0, groups)) return kEmptyText;
    return groups[group_index].data() == nullptr ? kNullText : groups[group_index];
  });
}

const Node& build_regexp_extract(Arguments& call) {
  const Regex* regex = check_constant_pattern(call);
  const auto group = call.nodes.size() > 2 ? get_constant_number(call[2]) : make_exact_number(1);
  if (regex != nullptr && group && static_cast<Uint128>(group->digits) > regex->get_group_count()) {
    throw UsageError(
        format_text("the pattern has no group {}; group 0 is the whole match", static_cast<int64_t>(group->digits)));
  }
  return call.make_node(kStringType, compute_regexp_extract);
}

// Calls `on_text(text)` and `on_group(number)` for the parts of a replacement such as `$2-${name}\$`.
// The number of an unknown name is kUnknownGroup.
template <typename OnText, typename OnGroup>
void read_replacement(std::string_view rest, const Regex& regex, OnText on_text, OnGroup on_group) {
  const size_t group_count = regex.get_group_count();
  while (!rest.empty()) {
    if (const size_t end = rest.starts_with("${") ? rest.find('}') : 0; end != 0 && end != std::string_view::npos) {
      on_group(regex.find_group(rest.substr(2, end - 2)).value_or(kUnknownGroup));
      rest.remove_prefix(end + 1);
      continue;
    }
    if (rest.size() > 1 && rest[0] == '$' && is_digit(rest[1])) {
      size_t group = rest[1] - '0';
      for (rest.remove_prefix(2); !rest.empty() && is_digit(rest[0]) && group * 10 + (rest[0] - '0') <= group_count;
           rest.remove_prefix(1)) {
        group = group * 10 + (rest[0] - '0');
      }
      on_group(group);
      continue;
    }
    if (rest.size() > 1 && rest[0] == '\\') rest.remove_prefix(1);
    const auto end = std::find_if(rest.begin() + 1, rest.end(), [](char c) { return c == '$' || c == '\\'; });
    on_text(std::string_view(rest.begin(), end));
    rest = {end, rest.end()};
  }
}

Vector compute_regexp_replace(KernelContext& call) {
  const auto in = call.operands();
  RowPatterns patterns(call, in[1].text);
  TextBuilder out(call);
  return map_text(call, in, [&](size_t i) {
    const Regex* regex = patterns.get_regex(i);
    if (regex == nullptr) return kNullText;
    const std::string_view replacement = in[2].text[i];
    size_t highest = 0;
    read_replacement(
        replacement, *regex, [](std::string_view) {}, [&](size_t group) { highest = std::max(highest, group); });
    if (!patterns.has_group(i, static_cast<int64_t>(highest))) return kNullText;
    const auto groups = patterns.get_groups(highest);
    out.append(for_each_match(*regex, in[0].text[i], groups, [&](std::string_view before) {
      out.append(before);
      read_replacement(
          replacement, *regex, [&](std::string_view text) { out.append(text); },
          [&](size_t group) { out.append_unpadded(groups[group]); });
    }));
    return out.finish(i);
  });
}

const Node& build_regexp_replace(Arguments& call) {
  check_constant_pattern(call);
  return call.make_node(kStringType, compute_regexp_replace);
}

Vector compute_split(KernelContext& call) {
  const auto in = call.operands();
  RowPatterns patterns(call, in[1].text);
  std::vector<std::string_view> parts;
  return map_lists(call, in, [&](size_t i) -> std::optional<StringSpan> {
    const Regex* regex = patterns.get_regex(i);
    if (regex == nullptr) return std::nullopt;
    parts.clear();
    const std::string_view text = in[0].text[i];
    std::string_view match;
    const std::string_view last = for_each_match(*regex, text, {&match, 1}, [&](std::string_view before) {
      if (match.end() != text.begin()) parts.push_back(before);  // an empty match at the start splits nothing off
    });
    const auto list = call.arena().allocate_array<std::string_view>(parts.size() + 1);
    *std::copy(parts.begin(), parts.end(), list.begin()) = last;
    return list;
  });
}

// Bit i of the result is set if text[i] is `byte`, for up to 64 bytes of padded text.
uint64_t match_byte_in_prefix(std::string_view text, char byte) {
  uint64_t mask = 0;
#pragma GCC unroll 4
  for (size_t lane = 0; lane < 64; lane += 16) mask |= uint64_t{compute_match_mask(byte, text.data() + lane)} << lane;
  return text.size() < 64 ? mask & ((uint64_t{1} << text.size()) - 1) : mask;
}

// The parts are views of the text. Successive rows share a block that has room for the most parts that each can have.
Vector split_at_byte(KernelContext& call, char separator) {
  constexpr size_t kBlockSize = 4096;
  const Vector texts = call.operand(0);
  // With these computed beforehand, the unpredictable end of a row's loop is detected sooner.
  const auto first_masks = call.arena().allocate_array<uint64_t>(texts.size);
  for (size_t i = 0; i < texts.size; ++i) first_masks[i] = match_byte_in_prefix(texts.text[i], separator);
  std::span<std::string_view> block;
  return map_lists(call, {&texts, 1}, [&](size_t i) -> StringSpan {
    const std::string_view text = texts.text[i];
    if (block.size() <= text.size()) {
      const bool fills_block = call.size() > 1 && text.size() < kBlockSize / 4;
      block = call.arena().allocate_array<std::string_view>(fills_block ? kBlockSize
                                                                        : std::ranges::count(text, separator) + 1);
    }
    std::string_view* next = block.data();
    const char* start = text.data();
    const auto append_parts = [&](const char* at, uint64_t mask) {
      for (; mask != 0; mask &= mask - 1) {
        const char* end = at + std::countr_zero(mask);
        *next++ = {std::exchange(start, end + 1), end};
      }
    };
    append_parts(text.data(), first_masks[i]);
    for (size_t at = 64; at < text.size(); at += 64) {
      append_parts(text.data() + at, match_byte_in_prefix(text.substr(at), separator));
    }
    *next++ = {start, text.end()};
    const StringSpan parts(block.data(), next);
    block = block.subspan(parts.size());
    return parts;
  });
}

// The first operand is the array of pairs, and the second the pattern between a key and its value.
Vector compute_str_to_map(KernelContext& call) {
  const auto in = call.operands();
  RowPatterns patterns(call, in[1].text);
  const Vector maps = map_lists(call, {}, [&](size_t i) -> std::optional<StringSpan> {
    const Regex* regex = patterns.get_regex(i);
    if (regex == nullptr) return std::nullopt;
    // Java's String.split drops empty parts at the end, if there was a match.
    StringSpan pairs = in[0].get_list(i);
    const bool has_match = pairs.size() > 1;
    while (has_match && !pairs.empty() && pairs.back().empty()) pairs = pairs.first(pairs.size() - 1);
    const auto entries = call.arena().allocate_array<std::string_view>(2 * pairs.size());
    for (size_t j = 0; j < pairs.size(); ++j) {
      const std::string_view pair = pairs[j];
      std::string_view match;
      bool is_found = !pair.empty() && regex->find(pair, 0, {&match, 1});
      if (is_found && match.end() == pair.begin())
        is_found = regex->find(pair, first_character(pair).size(), {&match, 1});
      entries[2 * j] = is_found ? std::string_view(pair.begin(), match.begin()) : pair;
      entries[2 * j + 1] = is_found ? std::string_view(match.end(), pair.end()) : kNullText;
    }
    return entries;
  });
  return remove_invalid_map_entries(maps, DuplicateKeys::keep_last, call.arena());
}

constexpr auto kPatternFunctions = std::to_array<Function>({
    {"like", "text like pattern",
     "Whether the whole text fits the pattern, in which % is any text and _ one character.", "ss", build_like},
    {"rlike regexp", "text rlike regex", "Whether the regular expression matches anywhere in the text.", "ss",
     build_rlike},
    {"regexp_extract", "regexp_extract(text, regex[, group])",
     "A group of the first match, by default group 1; '' if nothing matches.", "ss?i", build_regexp_extract},
    {"regexp_replace", "regexp_replace(text, regex, new)",
     "With each match replaced by `new`, in which $1 or ${name} is a group.", "sss", build_regexp_replace},
    {"split", "split(text, regex)", "The array of the parts between matches; `split(...)[0]` is the first.", "as",
     build_split},
});

}  // namespace

const Node& build_split(Arguments& call) {
  if (is_nested(call[0].type)) {
    throw UsageError(
        format_text("{} is already {}, so split() does not apply; declare the column string to get its text",
                    quote_for_message(call[0].label), describe_type(call[0].type)));
  }
  call.nodes[0] = &as_string(call.expressions, call[0]);
  const Regex* regex = check_constant_pattern(call);
  const LogicalType type = make_array_type(TypeId::string);
  if (const auto separator = regex != nullptr ? regex->find_single_byte() : std::nullopt) {
    return call.make_node(type, [byte = *separator](KernelContext& split) { return split_at_byte(split, byte); });
  }
  return call.make_node(type, compute_split);
}

const Node& build_str_to_map(Arguments& call) {
  ExpressionSet& expressions = call.expressions;
  const auto get_pattern = [&](size_t index, std::string_view default_pattern) {
    const Node* pattern = &expressions.string(default_pattern);
    return index < call.nodes.size() ? &make_coalesce(expressions, {&call[index], pattern}) : pattern;
  };
  Arguments split{expressions, "split", {&call[0], get_pattern(1, ",")}};
  call.nodes = {&build_split(split), get_pattern(2, ":")};
  check_constant_pattern(call);
  return call.make_node(make_map_type(kStringType, kStringType), compute_str_to_map);
}

Functions get_pattern_functions() { return kPatternFunctions; }

}  // namespace hiveless
