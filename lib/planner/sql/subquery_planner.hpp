// Evaluates a subquery in an expression by joining it to the rows for which the expression is evaluated.
#pragma once

#include "expression/hive_semantics.hpp"
#include "planner/sql/decorrelation.hpp"

namespace hiveless::sql {

struct BoundSubquery {
  PlanPtr plan;
  Expressions values;          // one per column of the subquery
  BoundColumns outer_columns;  // the columns of the enclosing query that `plan` reads
};

// `operands symbol ANY (subquery)`. IN is the symbol =, which alone takes several operands.
struct QuantifiedComparison {
  Expressions operands;
  std::string symbol;
};

// Call one method, once. It replaces `outer` by a plan that also has the columns which the returned expression reads.
class SubqueryPlanner {
 public:
  SubqueryPlanner(ExpressionBuilder& builder, HiveSemantics& semantics, PlanPtr& outer, BoundSubquery subquery)
      : builder_(builder), semantics_(semantics), outer_(outer), subquery_(std::move(subquery)) {}

  ExpressionPtr plan_scalar();
  ExpressionPtr plan_exists();
  ExpressionPtr plan_any(const QuantifiedComparison& comparison);

  // These remove the rows of `outer` for which the predicate is not true.
  void filter_exists(bool is_negated);
  void filter_any(const QuantifiedComparison& comparison);

 private:
  // Joins a subquery that has at most one row per outer row because it aggregates without keys. Returns whether the
  // row exists, and rewrites `subquery_.values` to be its values if it does. Returns null for any other subquery.
  ExpressionPtr join_single_row();
  DecorrelatedPlan decorrelate(const PlanPtr& plan, const PlanNode* grouped_root = nullptr);
  // Returns the mark column of a mark join.
  ExpressionPtr join_to_outer(JoinKind kind, DecorrelatedPlan inner);
  ExpressionPtr join_existence(JoinKind kind);
  ExpressionPtr join_comparison(JoinKind kind, DecorrelatedPlan inner, const QuantifiedComparison& comparison);
  ExpressionPtr compare_values(const QuantifiedComparison& comparison, const Expressions& values);
  ExpressionPtr plan_uncorrelated_any(const QuantifiedComparison& comparison);
  ExpressionPtr make_three_valued(ExpressionPtr is_true, ExpressionPtr is_unknown);

  ExpressionBuilder& builder_;
  HiveSemantics& semantics_;
  PlanPtr& outer_;
  BoundSubquery subquery_;
};

}  // namespace hiveless::sql
