#include "planner/optimizer/rules.hpp"

namespace hiveless::optimizer {
namespace {

// A top-N keeps its rows in one heap per thread. Above this count a sort is faster, and it can spill.
constexpr size_t kMaxTopNRows = 10'000;

// Returns null unless `plan` is a sort, possibly below projections.
PlanPtr replace_sort(const PlanPtr& plan, size_t count) {
  if (const auto* sort = plan->get_if<SortNode>()) {
    return make_plan(TopNNode{{}, sort->keys, count}, plan->inputs, {create_bigint_column("row_number")});
  }
  PlanPtr input = plan->get_if<ProjectNode>() != nullptr ? replace_sort(plan->inputs[0], count) : nullptr;
  return input ? replace_inputs(*plan, {std::move(input)}) : nullptr;
}

}  // namespace

PlanPtr convert_sorts_to_top_n(const PlanPtr& plan) {
  return rewrite_bottom_up(plan, [](const PlanPtr& node) {
    const auto* limit = node->get_if<LimitNode>();
    if (limit == nullptr || limit->count == 0) return node;
    if (limit->count > kMaxTopNRows || limit->offset > kMaxTopNRows - limit->count) return node;
    PlanPtr rows = replace_sort(node->inputs[0], limit->offset + limit->count);
    if (!rows) return node;
    return limit->offset == 0 ? rows : replace_inputs(*node, {std::move(rows)});
  });
}

}  // namespace hiveless::optimizer
