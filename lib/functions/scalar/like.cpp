#include "functions/scalar/like.hpp"

#include <ranges>

#include "common/search.hpp"
#include "common/simd.hpp"
#include "functions/kernel/kernel.hpp"
#include "functions/operators/operators.hpp"
#include "types/text.hpp"

namespace hiveless {
namespace {

class LikePattern {
 public:
  LikePattern(std::string_view pattern, Arena& arena) {
    std::string literal;
    size_t wildcard_count = 0;
    const auto end_step = [&] {
      segments_.back().push_back({std::exchange(wildcard_count, 0), arena.copy(literal)});
      literal.clear();
    };
    for (size_t at = 0; at < pattern.size(); ++at) {
      const std::string_view rest = pattern.substr(at);
      if (rest[0] == '%') {
        end_step();
        segments_.emplace_back();
      } else if (rest[0] == '_') {
        if (!literal.empty()) end_step();
        ++wildcard_count;
      } else {
        literal += pattern[rest.starts_with("\\%") || rest.starts_with("\\_") ? ++at : at];
      }
    }
    end_step();
  }

  // Each segment takes its leftmost match, which leaves the most text for those that follow.
  bool matches(std::string_view text) const {
    if (!consume_prefix(segments_.front(), text)) return false;
    if (segments_.size() == 1) return text.empty();
    if (!consume_suffix(segments_.back(), text)) return false;
    return std::all_of(segments_.begin() + 1, segments_.end() - 1,
                       [&](const Segment& segment) { return consume_first_match(segment, text); });
  }

  TriStateVector test(KernelContext& call, const Vector& cells) const {
    const auto is_plain = [](const Segment& segment) { return segment.size() == 1 && segment[0].wildcard_count == 0; };
    const std::string_view first = segments_.front()[0].literal;
    const std::string_view last = segments_.back()[0].literal;
    const size_t plain_count = std::all_of(segments_.begin(), segments_.end(), is_plain) ? segments_.size() : 0;
    if (plain_count == 3 && first.empty() && last.empty() && !segments_[1][0].literal.empty()) {
      const auto found = call.arena().allocate_array<uint8_t>(cells.size);
      mark_cells_containing(cells.text, segments_[1][0].literal, found);
      return test_cells(call, cells, [next = found.data()](std::string_view) mutable { return *next++ != 0; });
    }
    if (plain_count == 2) {
      return test_cells(call, cells, [=](std::string_view cell) {
        return cell.size() >= first.size() + last.size() && equal_padded({cell.data(), first.size()}, first) &&
               equal_padded({cell.end() - last.size(), last.size()}, last);
      });
    }
    return test_cells(call, cells, [&](std::string_view cell) { return matches(cell); });
  }

 private:
  // `wildcard_count` arbitrary characters, then `literal`.
  struct Step {
    size_t wildcard_count;
    std::string_view literal;
  };
  // The part of a pattern between two percent signs.
  using Segment = std::vector<Step>;

  static bool consume_prefix(const Segment& segment, std::string_view& text) {
    for (const Step& step : segment) {
      for (size_t i = 0; i < step.wildcard_count; ++i) {
        if (text.empty()) return false;
        text.remove_prefix(first_character(text).size());
      }
      if (!equal_padded(text.substr(0, step.literal.size()), step.literal)) return false;
      text.remove_prefix(step.literal.size());
    }
    return true;
  }

  static bool consume_suffix(const Segment& segment, std::string_view& text) {
    for (const auto& step : std::views::reverse(segment)) {
      if (!text.ends_with(step.literal)) return false;
      text.remove_suffix(step.literal.size());
      for (size_t i = 0; i < step.wildcard_count; text.remove_suffix(1)) {
        if (text.empty()) return false;
        if (starts_character(text.back())) ++i;
      }
    }
    return true;
  }

  static bool consume_first_match(const Segment& segment, std::string_view& text) {
    const std::string_view prefix = segment[0].wildcard_count == 0 ? segment[0].literal : kEmptyText;
    for (size_t at = find_padded(text, prefix); at != std::string_view::npos; at = find_padded(text, prefix, at + 1)) {
      std::string_view rest = text.substr(at);
      if ((rest.empty() || starts_character(rest[0])) && consume_prefix(segment, rest)) {
        text = rest;
        return true;
      }
    }
    return false;
  }

  std::vector<Segment> segments_{1};
};

TriStateVector test_varying_patterns(KernelContext& call) {
  const auto in = call.operands();
  const TriStateVector truths(combine_null_masks(in, call.size(), call.arena()), call.size());
  for (size_t i = 0; i < truths.size(); ++i) {
    truths[i] =
        truths[i] != 0 ? kUnknown : truth(LikePattern(in[1].text[i], call.arena()).matches(in[0].text[i]), false);
  }
  return truths;
}

}  // namespace

const Node& build_like(Arguments& call) {
  const auto constant = get_constant_text(call[1]);
  if (!constant) return call.expressions.add_condition(call.name, call.nodes, test_varying_patterns);
  if (constant->find_first_of("%_") == std::string_view::npos)
    return compare(call.expressions, kEqual, call[0], call[1]);
  return call.expressions.add_condition(
      call.name, call.nodes, [pattern = LikePattern(*constant, call.expressions.arena())](KernelContext& like) {
        return pattern.test(like, like.operand(0));
      });
}

}  // namespace hiveless
