// Emits one row per group of an AggregateHashTable, in the order of the groups' output ordinals.
#pragma once

#include "execution/batch_emitter.hpp"
#include "storage/aggregate_hash_table.hpp"

namespace hiveless {

struct GroupRows {
  SourceBatch& batch;                  // from the emitter, for this worker
  std::span<const uint64_t> ordinals;  // one per row
};

// Keeps the order of the groups, and may omit some.
using GroupRowBuilder = std::function<GroupRows(size_t worker, const AggregateHashTable::Groups&, Arena& scratch)>;

// The share of an operator's memory that restores the order of groups that have spilled.
inline size_t get_group_sort_bytes(size_t memory_bytes) { return memory_bytes / 3; }

// If the table has spilled, the rows are stored in `layout` and sorted within `sort_bytes`.
void emit_groups(AggregateHashTable& table, const GroupRowBuilder& build_rows, BatchEmitter& emitter,
                 const RowLayout& layout, size_t sort_bytes, size_t thread_count);

}  // namespace hiveless
