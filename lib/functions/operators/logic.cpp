// Three-valued logic and choices, which narrow the rows as they go and so guard their later operands.
#include <numeric>

#include "functions/kernel/kernel.hpp"
#include "functions/operators/conversions.hpp"
#include "functions/operators/operators.hpp"

namespace hiveless {
namespace {

// A subset of a call's rows, with their positions among all of them.
struct RowSubset {
  Selection rows;
  Selection positions;

  static RowSubset all(const KernelContext& call) {
    if (call.rows.back() + 1 == call.size()) return {call.rows, call.rows};
    const auto positions = call.arena().allocate_array<uint32_t>(call.size());
    std::iota(positions.begin(), positions.end(), 0);
    return {call.rows, positions};
  }

  RowSubset where(TriStateVector truths, uint8_t expected, bool equal, Arena& arena) const {
    const Selection kept = filter_selection(rows, truths, expected, equal, arena);
    return {kept, positions.data() == rows.data() ? kept : filter_selection(positions, truths, expected, equal, arena)};
  }
};

// `decisive` is false for `and` and true for `or`.
TriStateVector decide_chain(KernelContext& call, uint8_t decisive) {
  const TriStateVector result = call.evaluation.test(*call.node.operands[0], call.rows);
  RowSubset undecided = RowSubset::all(call);
  TriStateVector truths = result;
  for (size_t next = 1; next < call.node.operands.size() && !undecided.rows.empty(); ++next) {
    undecided = undecided.where(truths, decisive, false, call.arena());
    truths = call.evaluation.test(*call.node.operands[next], undecided.rows);
    const Selection positions = undecided.positions;
    for (size_t i = 0; i < truths.size(); ++i) {
      const uint8_t unknown_bit = result[positions[i]] & (truths[i] == decisive ? 0 : kUnknown);
      result[positions[i]] = truths[i] | unknown_bit;
    }
  }
  return result;
}

const Node& make_logic_chain(ExpressionSet& expressions, const Nodes& operands, uint8_t decisive) {
  Nodes conditions;
  for (const Node* operand : operands) conditions.push_back(&as_condition(expressions, *operand));
  if (conditions.size() == 1) return *conditions[0];
  return expressions.add_condition(decisive == kTrue ? "or" : "and", std::move(conditions),
                                   [decisive](KernelContext& call) { return decide_chain(call, decisive); });
}

Vector compute_choice(KernelContext& call) {
  const Nodes& operands = call.node.operands;
  RowSubset undecided = RowSubset::all(call);
  std::vector<VectorSlice> slices;
  for (size_t next = 0; next < operands.size() && !undecided.rows.empty(); next += 2) {
    RowSubset taken = undecided;
    const bool is_last = next + 1 == operands.size();
    if (!is_last) {
      const TriStateVector truths = call.evaluation.test(*operands[next], undecided.rows);
      taken = undecided.where(truths, kTrue, true, call.arena());
      if (taken.rows.empty()) continue;
      undecided = undecided.where(truths, kTrue, false, call.arena());
    }
    slices.push_back({call.evaluation.value(*operands[is_last ? next : next + 1], taken.rows), taken.positions});
  }
  return slices.size() == 1 ? slices[0].column : scatter_values(call.node.type, call.size(), slices, call.arena());
}

// As in if(c, 1, 0), where there is nothing to guard.
ValueKernel make_constant_choice(const Node& when_true, const Node& otherwise, Arena& arena) {
  static constexpr std::array<uint32_t, 2> kIndices{0, 1};
  const std::array<VectorSlice, 2> slices{
      {{*otherwise.constant, {kIndices.data(), 1}}, {*when_true.constant, {&kIndices[1], 1}}}};
  return [both = scatter_values(when_true.type, 2, slices, arena)](KernelContext& call) {
    const TriStateVector truths = call.evaluation.test(*call.node.operands[0], call.rows);
    const auto indices = call.arena().allocate_array<uint32_t>(call.size());
    for (size_t i = 0; i < indices.size(); ++i) indices[i] = static_cast<uint32_t>(truths[i] == kTrue);
    return gather_values(both, indices, call.arena());
  };
}

}  // namespace

const Node& all_of(ExpressionSet& expressions, const Nodes& conditions) {
  return make_logic_chain(expressions, conditions, kFalse);
}
const Node& any_of(ExpressionSet& expressions, const Nodes& conditions) {
  return make_logic_chain(expressions, conditions, kTrue);
}

const Node& make_not(ExpressionSet& expressions, const Node& condition) {
  return expressions.add_condition("not", {&as_condition(expressions, condition)}, [](KernelContext& call) {
    const TriStateVector truths = call.evaluation.test(*call.node.operands[0], call.rows);
    for (uint8_t& value : truths) value ^= kTrue;
    return truths;
  });
}

const Node& is_null(ExpressionSet& expressions, const Node& node) {
  return expressions.add_condition("is null", {&node}, [](KernelContext& call) {
    return TriStateVector(combine_null_masks(call.operands(), call.size(), call.arena()), call.size());
  });
}

const Node& make_case(ExpressionSet& expressions, Nodes operands) {
  const auto is_value = [&](size_t i) { return i % 2 == 1 || i + 1 == operands.size(); };
  Nodes values;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (is_value(i)) values.push_back(operands[i]);
  }
  Node node;
  node.type = get_common_type(values);
  for (size_t i = 0; i < operands.size(); ++i) {
    operands[i] =
        is_value(i) ? &as_type(expressions, *operands[i], node.type) : &as_condition(expressions, *operands[i]);
  }
  const bool of_constants = operands.size() == 3 && operands[1]->constant && operands[2]->constant;
  node.compute = of_constants ? make_constant_choice(*operands[1], *operands[2], expressions.arena()) : compute_choice;
  node.operands = std::move(operands);
  node.is_choice = true;
  return expressions.add("choose", std::move(node));
}

const Node& make_coalesce(ExpressionSet& expressions, const Nodes& values) {
  Nodes operands;
  for (size_t i = 0; i < values.size(); ++i) {
    if (i + 1 < values.size()) operands.push_back(&make_not(expressions, is_null(expressions, *values[i])));
    operands.push_back(values[i]);
  }
  return make_case(expressions, std::move(operands));
}

}  // namespace hiveless
