// Turns equalities between the inputs of a join into hash keys.
#pragma once

#include "planner/plan_helpers.hpp"

namespace hiveless::optimizer {

// Appends the conditions that can be keys to `join.keys`, and makes the others `join.residual`.
void set_join_conditions(ExpressionBuilder& builder, JoinNode& join, const Expressions& conditions,
                         const ColumnIdSet& left_columns, const ColumnIdSet& right_columns);

// Whether values of the two types are equal exactly if they are the same value, so that equality is transitive.
bool has_exact_equality(LogicalType a, LogicalType b);

}  // namespace hiveless::optimizer
