// The files that a scan reads.
#pragma once

#include "plan/logical_plan.hpp"

namespace hiveless {

// Lists the files of `scan`, which must be a ScanNode, without the partitions that its partition_filter rules out.
TableInput resolve_scan_input(const PlanNode& scan);

}  // namespace hiveless
