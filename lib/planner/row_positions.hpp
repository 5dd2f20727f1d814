// Makes seeded random numbers independent of morsel boundaries.
#pragma once

#include "plan/logical_plan.hpp"

namespace hiveless {

// Rewrites each rand(seed) as rand(seed, position), where a RowNumberNode numbers the rows of the operation's input.
PlanPtr add_row_positions(const PlanPtr& plan);

}  // namespace hiveless
