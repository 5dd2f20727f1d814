#include <algorithm>

#include "planner/optimizer/disjunctions.hpp"

namespace hiveless::optimizer {

PlanPtr filter_shared_subplans(Context& context, const PlanPtr& plan) {
  constexpr size_t kMaxParentCount = 64;
  // The conditions of the parents, with null for one that reads all rows.
  std::unordered_map<PlanPtr, Expressions> parent_conditions;
  const std::vector<PlanPtr> nodes = list_nodes(plan);
  for (const PlanPtr& node : nodes) {
    const auto* filter = node->get_if<FilterNode>();
    for (const PlanPtr& input : node->inputs) {
      if (input->get_if<MaterializeNode>() == nullptr) continue;
      parent_conditions[input].push_back(filter != nullptr ? filter->condition : nullptr);
    }
  }
  if (parent_conditions.empty()) return plan;

  auto original = nodes.begin();  // rewrite_bottom_up() visits the nodes in the same order
  return rewrite_bottom_up(plan, [&](const PlanPtr& node) {
    const auto entry = parent_conditions.find(*original++);
    if (entry == parent_conditions.end()) return node;
    const Expressions& conditions = entry->second;
    if (conditions.size() > kMaxParentCount || std::ranges::contains(conditions, nullptr)) return node;
    const ExpressionPtr condition = derive_condition(context, conditions, get_column_ids(node->columns));
    return condition ? replace_inputs(*node, {add_filter(context.builder, node->inputs[0], {condition})}) : node;
  });
}

}  // namespace hiveless::optimizer
