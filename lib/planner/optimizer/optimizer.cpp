#include "planner/optimizer/optimizer.hpp"

#include <algorithm>

#include "planner/optimizer/rules.hpp"

namespace hiveless {

PlanPtr optimize_plan(const PlanPtr& plan) {
  if (plan->inputs.empty()) return plan;
  const auto is_strict_scan = [](const PlanPtr& node) {
    const auto* scan = node->get_if<ScanNode>();
    return scan != nullptr && !scan->input.read.lenient;
  };
  optimizer::Context context;
  if (std::ranges::none_of(optimizer::list_nodes(plan), is_strict_scan)) context.error_policy = ErrorPolicy::lenient;

  PlanPtr result = push_down_predicates(context, plan);
  if (const PlanPtr filtered = filter_shared_subplans(context, result); filtered != result) {
    result = push_down_predicates(context, filtered);
  }
  // Pruning removes the computed columns that would keep a projection between two joins.
  const auto prune = [&] { result = prune_columns(context, optimizer::restore_columns(result, plan->columns)); };
  prune();
  result = order_joins(context, result);
  if (const PlanPtr reduced = reduce_aggregate_inputs(context, result); reduced != result) {
    result = order_joins(context, reduced);
  }
  result = aggregate_below_joins(context, result);
  result = optimizer::convert_sorts_to_top_n(choose_build_sides(context, result));
  prune();
  return result;
}

}  // namespace hiveless
