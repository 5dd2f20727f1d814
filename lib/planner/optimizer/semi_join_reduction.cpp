// Join(small, Aggregate(rows)) becomes Join(small, Aggregate(SemiJoin(rows, small))), with `small` materialized.
#include <algorithm>

#include "planner/optimizer/rules.hpp"

namespace hiveless::optimizer {
namespace {

constexpr double kMinReducedGroupCount = 2'000;
// The largest ratio of the other input's rows to the groups.
constexpr double kMaxReducerRatio = 0.2;

class AggregateReducer {
 public:
  // `reducer` is the other input of the join.
  AggregateReducer(Context& context, const PlanPtr& reducer) : context_(context), reducer_(reducer) {}

  // The left operands of `keys` read `plan`, and the right ones the reducer. Returns null if there is no clear gain.
  PlanPtr reduce(const PlanPtr& plan, std::vector<JoinKey> keys) {
    const auto* aggregate = plan->get_if<AggregateNode>();
    if (aggregate != nullptr || plan->get_if<ProjectNode>() != nullptr) {
      const ColumnSubstitutions definitions = get_column_definitions(*plan);
      for (JoinKey& key : keys) key.left = try_substitute_columns(context_.builder, key.left, definitions);
      std::erase_if(keys, [&](const JoinKey& key) { return !key.left || can_fail(key.left, context_.error_policy); });
    } else if (plan->get_if<FilterNode>() == nullptr) {
      return nullptr;
    }
    if (keys.empty() || (aggregate != nullptr && aggregate->keys.empty())) return nullptr;
    PlanPtr input =
        aggregate != nullptr ? add_semi_join(plan, std::move(keys)) : reduce(plan->inputs[0], std::move(keys));
    return input ? replace_inputs(*plan, {std::move(input)}) : nullptr;
  }

  // After reduce() has succeeded.
  const PlanPtr& get_materialized_reducer() const { return reducer_; }

 private:
  PlanPtr add_semi_join(const PlanPtr& aggregation, std::vector<JoinKey> keys) {
    CardinalityEstimator& estimator = context_.estimator;
    JoinNode join{JoinKind::semi, std::move(keys)};
    const double group_count = estimator.estimate_rows(aggregation);
    const double reducer_row_count = estimator.estimate_rows(reducer_);
    const double kept_group_count = estimator.estimate_join_rows(join, group_count, reducer_row_count);
    if (group_count < kMinReducedGroupCount) return nullptr;
    if (std::max(reducer_row_count, kept_group_count) > group_count * kMaxReducerRatio) return nullptr;

    reducer_ = make_plan(MaterializeNode{}, {reducer_});
    PlanPtr copy = copy_columns(reducer_);
    const ColumnSubstitutions copied_columns = map_columns(reducer_->columns, copy->columns);
    for (JoinKey& key : join.keys) key.right = substitute_columns(key.right, copied_columns);
    return add_join(std::move(join), aggregation->inputs[0], std::move(copy));
  }

  Context& context_;
  PlanPtr reducer_;
};

}  // namespace

PlanPtr reduce_aggregate_inputs(Context& context, const PlanPtr& plan) {
  return rewrite_bottom_up(plan, [&](const PlanPtr& node) {
    const auto* join = node->get_if<JoinNode>();
    for (size_t index = 0; join != nullptr && index < node->inputs.size(); ++index) {
      if (!discards_unmatched_rows(join->kind, index)) continue;
      std::vector<JoinKey> keys = join->keys;
      for (JoinKey& key : keys) {
        if (index == 1) std::swap(key.left, key.right);
      }
      std::erase_if(keys, [](const JoinKey& key) { return is_volatile(key.right); });
      std::vector<PlanPtr> inputs = node->inputs;
      AggregateReducer reducer(context, inputs[1 - index]);
      inputs[index] = reducer.reduce(inputs[index], std::move(keys));
      if (!inputs[index]) continue;
      inputs[1 - index] = reducer.get_materialized_reducer();
      return replace_inputs(*node, std::move(inputs));
    }
    return node;
  });
}

}  // namespace hiveless::optimizer
