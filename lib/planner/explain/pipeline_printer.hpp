// Prints a plan as a bash script of the single-purpose tools, for EXPLAIN PIPELINE.
#pragma once

#include "plan/logical_plan.hpp"

namespace hiveless {

// The script writes the plan's rows as `output` says. With `is_lenient`, its stages read invalid values
// as NULL. Throws UsageError if a command would exceed the system's limit on an argument's length.
std::string format_pipeline_script(const PlanPtr& plan, const OutputOptions& output, bool is_lenient);

}  // namespace hiveless
