// Replaces a join by a simpler kind where the conditions above it discard some of its rows.
#pragma once

#include "planner/optimizer/predicate_pushdown.hpp"

namespace hiveless::optimizer {

// Returns a plan that has the same rows as `join` among those that satisfy `predicates`, or null if there is no simpler
// one. Right joins become left joins, full joins left joins, left joins inner or anti joins, and mark joins semi or
// anti joins.
PlanPtr simplify_join(Context& context, const PlanNode& join, const Predicates& predicates);

}  // namespace hiveless::optimizer
