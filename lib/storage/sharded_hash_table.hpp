// A hash table that tasks fill concurrently in input order. Each shard is an OrderedSection, so the tasks are pipelined
// across the shards.
#pragma once

#include <atomic>
#include <functional>
#include <vector>

#include "parallel/tasks.hpp"
#include "storage/hash_table.hpp"

namespace hiveless {

class ShardedHashTable {
 public:
  ShardedHashTable(size_t value_size, bool has_inline_payloads, size_t memory, size_t thread_count);

  struct Keys {
    StringSpan keys;
    Hashes hashes;
    StringSpan inline_payloads{};
  };
  // The keys of one batch that belong to one shard.
  struct Added {
    Selection positions;
    std::span<char* const> values;
    std::span<const uint8_t> is_new;
    HashTable& table;
  };
  using Visit = std::function<void(const Added&)>;

  // Every task of a run must call this. Once the table exceeds its memory limit, it returns false for that task and all
  // later ones, after the earlier tasks have finished inserting, so that find() is safe.
  // A null `task` is for single-threaded use; the keys are then always inserted.
  bool add(Task* task, const Keys& keys, Arena& scratch, const Visit& visit);

  // Allocates buckets for `keys` entries, to avoid repeated resizing.
  void reserve(size_t keys);

  // Accounts for external memory that the values point to.
  void charge(size_t bytes) { bytes_ += bytes; }
  size_t bytes() const { return bytes_; }
  bool full() const { return bytes_ > memory_limit_bytes_; }
  // Makes full() true, for a table that is predicted to exceed its limit.
  void mark_full() { charge(memory_limit_bytes_); }

  // Returns each key's value, or null if the key is missing.
  std::span<char*> find(StringSpan keys, Hashes hashes, Arena& scratch) const;

  const std::vector<HashTable>& shards() const { return shards_; }
  // Requires full(). Afterwards only add() with a task may be called, and it returns false.
  std::vector<HashTable> take_shards() { return std::move(shards_); }

 private:
  void add_to_shard(HashTable& table, const Keys& keys, Selection positions, Arena& scratch, const Visit& visit);

  int shard_bits_;
  size_t memory_limit_bytes_;
  std::vector<HashTable> shards_;
  std::vector<OrderedSection> sections_;
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace hiveless
