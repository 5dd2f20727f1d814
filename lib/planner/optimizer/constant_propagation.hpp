// Transitive constants: `a.k = b.k and a.k < 5` implies `b.k < 5`.
#pragma once

#include "planner/optimizer/rules.hpp"

namespace hiveless::optimizer {

// Returns conditions that hold for the other input's rows that have a match. They are the comparisons of key columns
// with constants that `source`, which is input `source_index` of `join`, or its `pending` conditions contain.
Expressions transfer_constant_conditions(Context& context, const JoinNode& join, size_t source_index,
                                         const PlanNode& source, const Expressions& pending);

}  // namespace hiveless::optimizer
