// The optimizer's passes, in the order in which they run.
//
// Each returns a plan that has at least the columns of its argument, under the same ids but in any order.
#pragma once

#include "planner/optimizer/cardinality.hpp"
#include "planner/optimizer/expression_analysis.hpp"
#include "planner/optimizer/plan_rewriting.hpp"

namespace hiveless::optimizer {

struct Context {
  ExpressionBuilder builder{};
  CardinalityEstimator estimator{};
  ErrorPolicy error_policy = ErrorPolicy::stop;  // lenient if all scans are
};

// Moves conditions towards the scans, turns equalities into join keys, and simplifies outer and mark joins.
PlanPtr push_down_predicates(Context& context, const PlanPtr& plan);

// Where every parent of a MaterializeNode is a filter, stores only the rows that pass one of them.
PlanPtr filter_shared_subplans(Context& context, const PlanPtr& plan);

// Removes the expressions, aggregates and stored columns that nothing reads.
PlanPtr prune_columns(Context& context, const PlanPtr& plan);

// Reorders each tree of inner, left, semi, anti and mark joins so that intermediate results are small.
PlanPtr order_joins(Context& context, const PlanPtr& plan);

// Keeps an aggregation below a join from computing the groups that the other input cannot match.
PlanPtr reduce_aggregate_inputs(Context& context, const PlanPtr& plan);

// Aggregates one input of a join in advance, where that leaves few rows to join.
PlanPtr aggregate_below_joins(Context& context, const PlanPtr& plan);

// Swaps the inputs of each join whose build side is clearly the larger one.
PlanPtr choose_build_sides(Context& context, const PlanPtr& plan);

// Replaces a sort below a limit by a top-N.
PlanPtr convert_sorts_to_top_n(const PlanPtr& plan);

}  // namespace hiveless::optimizer
