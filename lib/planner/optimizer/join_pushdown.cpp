// The part of PredicatePusher that handles joins.
#include <utility>

#include "planner/optimizer/constant_propagation.hpp"
#include "planner/optimizer/disjunctions.hpp"
#include "planner/optimizer/join_keys.hpp"
#include "planner/optimizer/join_simplification.hpp"

namespace hiveless::optimizer {
namespace {

// Collects the predicates for the two inputs of a join.
struct PredicateRouter {
  Context& context;
  std::array<ColumnIdSet, 2> columns;
  std::array<Predicates, 2> pushed{};
  GuardTracker guards{context.error_policy};

  // Moves what it can of `predicates` to the inputs that `is_allowed`, and returns the others.
  Predicates route(const Predicates& predicates, std::array<bool, 2> is_allowed) {
    Predicates kept;
    for (const Predicate& predicate : predicates) {
      if (try_move(predicate, is_allowed)) continue;
      guards.record_move(predicate, GuardTracker::Destination::here);
      kept.push_back(predicate);
      for (size_t index = 0; index < pushed.size(); ++index) {
        if (!is_allowed[index]) continue;
        if (!predicate.is_implied) {
          ExpressionPtr derived = derive_condition(context, {predicate.condition}, columns[index]);
          if (derived) pushed[index].push_back({std::move(derived)});
        }
        // It may rule out a value of this input's columns whatever the other columns hold.
        if (!is_volatile(predicate.condition) && reads_any_column(predicate.condition, columns[index])) {
          pushed[index].push_back({predicate.condition, /*is_implied=*/true});
        }
      }
    }
    return kept;
  }

  bool try_move(const Predicate& predicate, std::array<bool, 2> is_allowed) {
    for (size_t index = 0; index < pushed.size(); ++index) {
      const auto destination = static_cast<GuardTracker::Destination>(index);
      if (!is_allowed[index] || !reads_only_columns(predicate.condition, columns[index])) continue;
      if (!guards.may_move(predicate, destination)) continue;
      guards.record_move(predicate, destination);
      pushed[index].push_back(predicate);
      return true;
    }
    return false;
  }

  // Rows whose key is NULL have no match.
  void imply_non_null_keys(const JoinNode& join, size_t index) {
    for (const JoinKey& key : join.keys) {
      if (key.is_null_safe) continue;
      pushed[index].push_back({context.builder.make_call("isnotnull", {index == 0 ? key.left : key.right}), true});
    }
  }

  void transfer_constants(const JoinNode& join, size_t source_index, const PlanNode& source) {
    const Expressions pending = get_enforced_conditions(pushed[source_index]);
    for (ExpressionPtr& condition : transfer_constant_conditions(context, join, source_index, source, pending)) {
      pushed[1 - source_index].push_back({std::move(condition)});
    }
  }
};

}  // namespace

PlanPtr PredicatePusher::push_into_join(const PlanPtr& plan, Predicates predicates) {
  if (!plan->get_if<JoinNode>()->merged_columns.empty()) return stop_at(plan, predicates);
  if (const PlanPtr simplified = simplify_join(context_, *plan, predicates))
    return push(simplified, std::move(predicates));
  return distribute_predicates(*plan, std::move(predicates));
}

// The join's kind is not one that simplify_join() mirrors.
PlanPtr PredicatePusher::distribute_predicates(const PlanNode& node, Predicates above) {
  JoinNode join = *node.get_if<JoinNode>();
  const std::array is_discarded{discards_unmatched_rows(join.kind, 0), discards_unmatched_rows(join.kind, 1)};
  PredicateRouter router{context_, {get_column_ids(node.inputs[0]->columns), get_column_ids(node.inputs[1]->columns)}};

  Predicates conditions;
  for (ExpressionPtr& conjunct : split_and_factor(context_, join.residual)) conditions.push_back({std::move(conjunct)});
  if (join.kind == JoinKind::inner) conditions.append_range(std::exchange(above, {}));
  const Expressions remaining = get_enforced_conditions(router.route(conditions, is_discarded));
  set_join_conditions(context_.builder, join, remaining, router.columns[0], router.columns[1]);
  // The condition of a join that keeps unmatched left rows guards nothing above it.
  if (!is_discarded[0]) router.guards = GuardTracker(context_.error_policy);
  above = router.route(above, {join.kind != JoinKind::full, false});

  if (is_discarded[0]) {
    router.transfer_constants(join, 1, *node.inputs[1]);
    router.imply_non_null_keys(join, 0);
  }
  PlanPtr left = push(node.inputs[0], std::exchange(router.pushed[0], {}));
  if (is_discarded[1]) {
    router.transfer_constants(join, 0, *left);
    router.imply_non_null_keys(join, 1);
  }
  PlanPtr right = push(node.inputs[1], std::move(router.pushed[1]));
  return apply_predicates(
      make_plan(std::move(join), {std::move(left), std::move(right)}, {std::from_range, node.get_defined_columns()}),
      above);
}

}  // namespace hiveless::optimizer
