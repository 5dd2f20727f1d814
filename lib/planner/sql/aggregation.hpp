// The GROUP BY and the aggregates of one query block.
#pragma once

#include <optional>

#include "planner/grouping_sets.hpp"
#include "planner/sql/expression_index.hpp"
#include "planner/sql/sql_expression_binder.hpp"

namespace hiveless::sql {

// Appends the aggregate calls in `ast`, other than those of its subqueries.
void collect_aggregate_calls(const AstNode& ast, std::vector<const AstNode*>& calls);
// Appends the aggregate calls in the WHERE clauses of the subqueries in `ast`, which belong to the enclosing query.
void collect_correlated_aggregate_calls(const AstNode& ast, std::vector<const AstNode*>& calls);

class Aggregation {
 public:
  // `sets` is empty for a plain GROUP BY.
  Aggregation(StatementBinder& statement, Expressions keys, std::span<const ast::GroupingSet> sets);

  // `binder` binds the arguments on the rows before aggregation.
  void add_call(const AstNode& call, SqlExpressionBinder& binder);
  // Call once, after adding all calls.
  PlanPtr plan_aggregation(PlanPtr input);

  // Returns null for a call that was not added.
  ExpressionPtr find_result(const AstNode& call) const;
  bool is_key(const ExpressionPtr& expression) const { return find_key(expression).has_value(); }
  // Replaces each key in `expression` by its output column. Calls `throw_ungrouped` with any other input column.
  ExpressionPtr replace_keys(const ExpressionPtr& expression,
                             const std::function<void(const BoundExpression&)>& throw_ungrouped) const;

  ExpressionPtr get_grouping_id() const;
  // Throws UsageError for an argument that is not a key.
  ExpressionPtr make_grouping_call(const Expressions& arguments) const;

 private:
  std::optional<size_t> find_key(const ExpressionPtr& expression) const;
  ExpressionPtr add_aggregate(BoundAggregate aggregate);

  StatementBinder& statement_;
  AggregateNode node_;
  BoundColumns columns_;  // the keys, then the aggregates
  std::optional<GroupingSets> grouping_sets_;
  ExpressionIndex key_indices_;
  std::unordered_multimap<size_t, size_t> aggregate_indices_;  // by the hash of their arguments
  ColumnIdSet input_ids_;
  std::unordered_map<const AstNode*, ExpressionPtr> results_;
};

}  // namespace hiveless::sql
