// Shorthands for the plan nodes and expressions that rewrites are made of.
#pragma once

#include <limits>
#include <unordered_map>

#include "expression/expression_builder.hpp"
#include "plan/logical_plan.hpp"

namespace hiveless {

// The TopNNode::count that keeps every row.
inline constexpr size_t kUnlimitedRank = std::numeric_limits<int64_t>::max();

using ColumnSubstitutions = std::unordered_map<ColumnId, ExpressionPtr>;

// `expression` may be null.
ExpressionPtr substitute_columns(const ExpressionPtr& expression, const ColumnSubstitutions& substitutions);
// Maps each column of `from` to a reference to the column at the same index of `to`.
ColumnSubstitutions map_columns(std::span<const BoundColumn> from, std::span<const BoundColumn> to);
ColumnIdSet get_column_ids(std::span<const BoundColumn> columns);
bool reads_any_column(const ExpressionPtr& expression, const ColumnIdSet& columns);
bool reads_no_column(const ExpressionPtr& expression);

// Returns a new column that can hold the result of `expression`.
BoundColumn create_result_column(const ExpressionPtr& expression, std::string name);
BoundColumn create_bigint_column(std::string name);

ExpressionPtr make_bigint(ExpressionBuilder& builder, int64_t value);
ExpressionPtr make_typed_null(ExpressionBuilder& builder, LogicalType type);
ExpressionPtr make_comparison(ExpressionBuilder& builder, std::string symbol, ExpressionPtr left, ExpressionPtr right);
ExpressionPtr make_negation(ExpressionBuilder& builder, ExpressionPtr condition);
// Returns `value` where `condition` is true, else NULL, in the type of `value`.
ExpressionPtr make_masked_value(ExpressionBuilder& builder, ExpressionPtr condition, const ExpressionPtr& value);
// Returns `value`, or `fallback` where that is NULL, in the type of `value`.
ExpressionPtr make_fallback_value(ExpressionBuilder& builder, const ExpressionPtr& value, ExpressionPtr fallback);

class ProjectionBuilder {
 public:
  // Outputs input columns under their own ids.
  void pass_columns(std::span<const BoundColumn> columns);
  void define_column(ExpressionPtr expression, BoundColumn column);
  BoundColumn add_column(ExpressionPtr expression, std::string name);
  PlanPtr build(PlanPtr input) &&;

 private:
  Expressions expressions_;
  BoundColumns columns_;
};

// One row, whose only column nothing reads.
PlanPtr make_single_row(ExpressionBuilder& builder);
// Returns `input` itself if there are no conditions.
PlanPtr add_filter(ExpressionBuilder& builder, PlanPtr input, Expressions conditions);
PlanPtr add_join(JoinNode join, PlanPtr left, PlanPtr right);
// Appends `rank_column`, which numbers the rows of each partition in input order.
PlanPtr add_partition_row_numbers(ExpressionBuilder& builder, PlanPtr input, Expressions partition_keys,
                                  BoundColumn rank_column);
// Returns a projection of all columns under new ids. Each parent of a MaterializeNode but one needs it.
PlanPtr copy_columns(PlanPtr input);

// Pairs the columns at equal indices.
std::vector<JoinKey> make_null_safe_keys(std::span<const BoundColumn> left, std::span<const BoundColumn> right);

// Returns the result of `aggregate` for the rows of `plan`, in which an outer join has made its column `result` NULL
// for a group without rows. May add columns to `plan`.
ExpressionPtr fill_empty_aggregate(ExpressionBuilder& builder, PlanPtr& plan, const BoundAggregate& aggregate,
                                   const BoundColumn& result);

}  // namespace hiveless
