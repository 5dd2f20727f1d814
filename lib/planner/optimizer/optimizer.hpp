// Rewrites a logical plan into one that gives the same rows faster. docs/optimizer.md describes the rules.
#pragma once

#include "plan/logical_plan.hpp"

namespace hiveless {

// Returns a plan with the same columns and the same rows. Their order may change where no sort defines it. For a plan
// with joins this reads a few kilobytes of each regular input file. The result depends only on `plan` and those files.
PlanPtr optimize_plan(const PlanPtr& plan);

}  // namespace hiveless
