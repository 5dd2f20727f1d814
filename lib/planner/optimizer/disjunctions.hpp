// Rewrites of OR conditions that expose parts for pushdown and for join keys.
#pragma once

#include "planner/optimizer/rules.hpp"

namespace hiveless::optimizer {

// Returns the conjuncts of `condition`, which may be null, with `(a and b) or (a and c)` as `a` and `b or c`.
Expressions split_and_factor(Context& context, const ExpressionPtr& condition);

// Returns a condition that reads only `columns`, cannot fail, and is true wherever one of `branches` is. Returns null
// if a branch does not restrict those columns.
ExpressionPtr derive_condition(Context& context, const Expressions& branches, const ColumnIdSet& columns);

}  // namespace hiveless::optimizer
