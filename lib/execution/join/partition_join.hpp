// Joins one partition of a Grace hash join.
#pragma once

#include "execution/join/join_mode.hpp"
#include "storage/match_stream.hpp"
#include "storage/spill_partition.hpp"

namespace hiveless {

// Writes the entries of each probe key to `matches`. Returns false, before it has written any, if the build rows exceed
// `memory_bytes` and the partition must be split.
bool join_partition(const JoinMode& mode, const SpillPartition& probe_keys, const SpillPartition& build_rows,
                    size_t memory_bytes, MatchWriter& matches);

}  // namespace hiveless
