// GROUP BY, with ROLLUP, CUBE and GROUPING SETS.
#include <algorithm>

#include "common/format.hpp"
#include "parser/grammar.hpp"
#include "types/schema.hpp"

namespace hiveless::grammar {
namespace {

constexpr size_t kMaxGroupingKeys = 64;  // the bits of GROUPING__ID
constexpr size_t kMaxCubeKeys = 12;
constexpr size_t kMaxGroupingSets = size_t{1} << kMaxCubeKeys;

// Compares syntax, ignoring the letter case of names.
bool is_same_key(const AstNode& left, const AstNode& right) {
  if (left.subquery || left.window) return left.source == right.source;
  const bool is_same_name =
      left.construct == AstKind::string ? left.name == right.name : fold_name(left.name) == fold_name(right.name);
  return left.construct == right.construct && is_same_name && left.distinct == right.distinct &&
         std::ranges::equal(left.operands, right.operands, is_same_key);
}

void check_key_count(const Parser& parser, const ast::GroupBy& group_by, size_t limit, std::string_view clause) {
  if (group_by.keys.size() <= limit) return;
  parser.throw_error(group_by.keys[limit].source, format_text("{} takes at most {} keys", clause, limit));
}

void expand_sets(const Parser& parser, ast::GroupBy& group_by, bool is_cube) {
  check_key_count(parser, group_by, is_cube ? kMaxCubeKeys : kMaxGroupingKeys, is_cube ? "CUBE" : "ROLLUP");
  const size_t key_count = group_by.keys.size();
  for (size_t set_index = 0; set_index < (is_cube ? size_t{1} << key_count : key_count + 1); ++set_index) {
    ast::GroupingSet& set = group_by.sets.emplace_back();
    for (size_t key = 0; key < key_count; ++key) {
      const bool is_omitted = is_cube ? (set_index >> (key_count - 1 - key) & 1) != 0 : key + set_index >= key_count;
      if (!is_omitted) set.push_back(key);
    }
  }
}

ast::GroupingSet read_grouping_set(Parser& parser, ast::GroupBy& group_by, bool may_add_keys) {
  ast::GroupingSet set;
  if (parser.accept_all({"(", ")"})) return set;
  std::vector<AstNode> keys{parser.read_expression()};
  if (keys[0].construct == AstKind::tuple) keys = std::vector(std::move(keys[0].operands));
  for (AstNode& key : keys) {
    const size_t index =
        std::ranges::find_if(group_by.keys, [&](const AstNode& known) { return is_same_key(known, key); }) -
        group_by.keys.begin();
    if (index == group_by.keys.size()) {
      if (!may_add_keys) parser.throw_error(key.source, "this key of a grouping set is not in the list of keys");
      group_by.keys.push_back(std::move(key));
      check_key_count(parser, group_by, kMaxGroupingKeys, "GROUPING SETS");
    }
    if (!std::ranges::contains(set, index)) set.push_back(index);
  }
  return set;
}

}  // namespace

void read_grouping_suffix(Parser& parser, ast::GroupBy& group_by) {
  if (parser.accept_all({"with", "rollup"})) return expand_sets(parser, group_by, false);
  if (parser.accept_all({"with", "cube"})) return expand_sets(parser, group_by, true);
  if (!parser.accept_all({"grouping", "sets"})) return;
  check_key_count(parser, group_by, kMaxGroupingKeys, "GROUPING SETS");
  const char* start = parser.get_start();
  const bool may_add_keys = group_by.keys.empty();
  group_by.sets = parser.read_parenthesized_list([&] { return read_grouping_set(parser, group_by, may_add_keys); });
  if (group_by.sets.size() > kMaxGroupingSets) {
    parser.throw_error(parser.get_range(start), format_text("there may be at most {} grouping sets", kMaxGroupingSets));
  }
}

ast::GroupBy read_group_by(Parser& parser) {
  const char* start = parser.get_start();
  ast::GroupBy group_by;
  if (parser.is_at({"rollup", "("}) || parser.is_at({"cube", "("})) {
    const bool is_cube = parser.advance().is("cube");
    group_by.keys = parser.read_parenthesized_list([&] { return parser.read_expression(); });
    expand_sets(parser, group_by, is_cube);
  } else if (!parser.accept_all({"(", ")"})) {
    if (!parser.is_at({"grouping", "sets"})) group_by.keys = read_key_list(parser);
    read_grouping_suffix(parser, group_by);
  }
  group_by.source = parser.get_range(start);
  return group_by;
}

}  // namespace hiveless::grammar
