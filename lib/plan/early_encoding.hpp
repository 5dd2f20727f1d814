// The rule that keeps the byte-copy path behind joins, sorts and other operators that store rows.
#pragma once

#include "plan/logical_plan.hpp"

namespace hiveless {

// Returns a plan whose columns, written in `dialect`, give the same text as those of `plan`. Each run of adjacent
// output columns that passes unchanged through such an operator is folded into one encoded_text column below it. There
// the run can still be copied from the input as bytes; the operator stores it as a blob, and the writer copies it.
PlanPtr add_early_encoding(const PlanPtr& plan, Dialect dialect);

}  // namespace hiveless
