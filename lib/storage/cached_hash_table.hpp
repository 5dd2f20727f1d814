// A HashTable behind a direct-mapped cache of its short keys. A hit is cheaper than hashing and probing.
#pragma once

#include "storage/hash_table.hpp"

namespace hiveless {

// For tables of up to some ten thousand keys. All keys are padded. Not thread-safe.
class CachedHashTable {
 public:
  explicit CachedHashTable(size_t value_size);

  // Sets values[i] to the value of keys[i], inserting missing keys in order.
  void find_or_insert(StringSpan keys, std::span<char*> values, Arena& scratch);

  // Sets values[i] for each cached key, and returns the indices of the other keys, which the table may still hold.
  Selection find_cached(StringSpan keys, std::span<char*> values, Arena& scratch) const;

  HashTable& get_table() { return table_; }
  size_t get_memory_bytes() const { return table_.bytes() + slots_.size() * sizeof(char*); }

 private:
  void resize_cache();

  HashTable table_;
  size_t value_size_;
  std::vector<uint64_t> unmatched_entry_;  // what free slots point to
  MemoryBlock slot_memory_;
  std::span<char*> slots_;
  size_t bypass_key_count_ = 0;  // after many misses, this many keys skip the cache
};

}  // namespace hiveless
