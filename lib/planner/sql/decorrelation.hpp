// Removes a subquery's references to the columns of the enclosing query, so that the two can be joined.
#pragma once

#include <optional>

#include "planner/plan_helpers.hpp"

namespace hiveless::sql {

// Tells which nodes of a subquery depend on the enclosing query.
class Correlation {
 public:
  // If `grouped_root` is set, it is an aggregation without keys that may omit its row where its input is empty.
  Correlation(BoundColumns outer_columns, const PlanNode* grouped_root);

  const BoundColumns& get_outer_columns() const { return outer_columns_; }
  bool is_correlated(const ExpressionPtr& expression) const { return reads_any_column(expression, outer_ids_); }
  bool reads_only_outer_columns(const ExpressionPtr& expression) const;
  // Considers the node's own expressions, not its inputs.
  bool has_correlated_expression(const PlanNode& node) const;
  bool is_correlated(const PlanPtr& plan);
  // Whether `node` is an aggregation that must output a row for empty input.
  bool needs_empty_group(const PlanNode& node) const;

 private:
  BoundColumns outer_columns_;
  ColumnIdSet outer_ids_;
  const PlanNode* grouped_root_;
  std::unordered_map<const PlanNode*, bool> correlated_nodes_;
};

// The subquery's rows for one outer row are those rows of `plan` that match it on `keys` and satisfy `conditions`.
// `plan` has the subquery's columns, under the same ids, and possibly more.
struct DecorrelatedPlan {
  PlanPtr plan;
  Expressions conditions{};
  std::vector<JoinKey> keys{};
};

// Moves the correlated predicates to the top. Returns nothing if an operation is in the way.
std::optional<DecorrelatedPlan> pull_up_predicates(ExpressionBuilder& builder, Correlation& correlation,
                                                   const PlanPtr& subquery);

// Evaluates the subquery once per distinct value of the outer columns, which works for every plan (Neumann and Kemper,
// "Unnesting Arbitrary Queries"). Replaces `outer` by a materialization with the same columns.
DecorrelatedPlan push_down_domain(ExpressionBuilder& builder, Correlation& correlation, PlanPtr& outer,
                                  const PlanPtr& subquery);

// Calls `visit` on each expression of an operation that a query can contain; it may replace the expression.
void visit_expressions(PlanOperation& operation, const std::function<void(ExpressionPtr&)>& visit);

}  // namespace hiveless::sql
