#include "planner/optimizer/rules.hpp"

namespace hiveless::optimizer {
namespace {

// A hash table of this size costs next to nothing, so the rows keep the order of the left input.
constexpr double kSmallBuildRowCount = 1'000;
// Tracking which build rows have matched costs more than a plain probe.
constexpr double kMatchTrackingCost = 2;

bool should_swap_inputs(CardinalityEstimator& estimator, const PlanNode& node) {
  const JoinNode& join = *node.get_if<JoinNode>();
  if (join.kind == JoinKind::mark || !join.merged_columns.empty() || is_sorted(*node.inputs[0])) return false;
  const double left_row_count = estimator.estimate_rows(node.inputs[0]);
  const double right_row_count = estimator.estimate_rows(node.inputs[1]);
  double stored_row_count = right_row_count;
  if ((join.kind == JoinKind::semi || join.kind == JoinKind::anti) && !join.residual) {
    // Such a join stores only distinct keys and stops at the first match, but its mirror visits every pair.
    stored_row_count = estimator.estimate_groups(get_key_operands(join, 1), right_row_count);
    const double pair_count = estimator.estimate_key_matches(join, left_row_count, right_row_count);
    if (pair_count > kMatchTrackingCost * right_row_count) return false;
  }
  const bool is_symmetric = join.kind == JoinKind::inner || join.kind == JoinKind::full;
  return stored_row_count > std::max(kSmallBuildRowCount, left_row_count * (is_symmetric ? 1 : kMatchTrackingCost));
}

}  // namespace

PlanPtr choose_build_sides(Context& context, const PlanPtr& plan) {
  return rewrite_bottom_up(plan, [&](const PlanPtr& node) {
    const auto* join = node->get_if<JoinNode>();
    if (join == nullptr || !should_swap_inputs(context.estimator, *node)) return node;
    return make_plan(mirror_join(*join), {node->inputs[1], node->inputs[0]});
  });
}

}  // namespace hiveless::optimizer
