// The properties of expressions that decide where they may be evaluated.
#pragma once

#include "planner/plan_helpers.hpp"
#include "vector/row_error.hpp"

namespace hiveless::optimizer {

// Whether the expression must be evaluated on exactly the rows that reach it: a random value or an assertion.
bool is_volatile(const ExpressionPtr& expression);

// Whether it may stop the query for some row, so that an earlier conjunct may be its guard. True if it is volatile.
bool can_fail(const ExpressionPtr& expression, ErrorPolicy policy);

bool is_constant(const ExpressionPtr& expression);
bool reads_only_columns(const ExpressionPtr& expression, const ColumnIdSet& columns);
bool is_call_of(const ExpressionPtr& expression, std::string_view function_name);

// Whether it is `=` or `<=>` between two operands that both read columns, and so may become a join key.
bool is_equi_condition(const ExpressionPtr& condition);

// Like substitute_columns(), but returns null if the result would have another meaning or be too large.
ExpressionPtr try_substitute_columns(ExpressionBuilder& builder, const ExpressionPtr& expression,
                                     const ColumnSubstitutions& substitutions);

// A set of values in three-valued logic. For other types than boolean, kTrueOrFalse stands for any value but NULL.
using Outcomes = uint8_t;
inline constexpr Outcomes kTrueOutcome = 1;
inline constexpr Outcomes kFalseOutcome = 2;
inline constexpr Outcomes kNullOutcome = 4;
inline constexpr Outcomes kTrueOrFalse = kTrueOutcome | kFalseOutcome;
inline constexpr Outcomes kAnyOutcome = kTrueOrFalse | kNullOutcome;

// Returns a superset of the values that `expression` can have if all of `columns` have the value `assumed`.
Outcomes get_outcomes(const ExpressionPtr& expression, const ColumnIdSet& columns, Outcomes assumed);

}  // namespace hiveless::optimizer
