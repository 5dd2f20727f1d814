// Prints a plan as an indented tree, for EXPLAIN.
#pragma once

#include "plan/logical_plan.hpp"

namespace hiveless {

// One line per node, with its inputs below it. `annotate`, if set, returns text to append to a node's line.
std::string format_plan(const PlanPtr& plan, const std::function<std::string(const PlanNode&)>& annotate = {});

}  // namespace hiveless
