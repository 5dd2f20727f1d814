// Iterates over the values of a sharded hash table in ordinal order, without moving them.
#pragma once

#include <functional>

#include "parallel/tasks.hpp"
#include "storage/hash_table.hpp"

namespace hiveless {

// Visits the values by ascending ordinal, one contiguous range per task. Ordinals must be unique. Calls drop_slots() on
// the shards.
void visit_by_ordinal(std::span<HashTable* const> shards, size_t thread_count,
                      const std::function<uint64_t(const char* value)>& get_ordinal,
                      const std::function<void(Task&, std::span<char* const> values, Arena& scratch)>& visit,
                      OutputSink* sink);

}  // namespace hiveless
