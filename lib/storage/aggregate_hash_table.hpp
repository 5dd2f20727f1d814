// Parallel hash aggregation: one state per key, with spilling above a memory limit.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "parallel/tasks.hpp"
#include "storage/cached_hash_table.hpp"
#include "storage/partitioned_spill.hpp"

namespace hiveless {

// The operations on a group's state. An all-zero state is the initial one, and states are never destroyed.
class GroupStateOperations {
 public:
  virtual ~GroupStateOperations() = default;
  virtual size_t size() const = 0;  // a multiple of 8
  virtual void save(const char* state, Buffer& out) const = 0;
  virtual void merge(char* state, ByteReader& serialized, Arena& heap) const = 0;
  // After spilling, the final merge passes a group's serialized states to merge_in_pass() again for as long as
  // needs_another_pass() returns true.
  virtual void merge_in_pass(char* state, ByteReader& serialized, Arena& heap) const { merge(state, serialized, heap); }
  virtual bool needs_another_pass(char* /*state*/) const { return false; }
  // Returns the ordinal that determines the group's position in the output.
  virtual uint64_t get_output_ordinal(const char* /*state*/, uint64_t first_ordinal) const { return first_ordinal; }
};

// Each thread starts with a local table, which is fastest for few keys. With many keys it switches to shared tables,
// each protected by a mutex, but keeps a sample of keys local for as long as those are frequent. A shared table that
// exceeds its memory limit is spilled to hash partitions.
class AggregateHashTable {
 public:
  // With many keys, the tables also use `spare_bytes`, which the caller then needs only if they spill.
  AggregateHashTable(const GroupStateOperations& operations, size_t memory, size_t thread_count,
                     size_t spare_bytes = 0);

  // states[i] is the state of the key at positions[i]. Variable-size states allocate from `heap`.
  using Update = std::function<void(std::span<char* const> states, Selection positions, Arena& heap)>;

  // Adds a batch of keys with their ordinals. If `keys` is empty, all rows belong to the group with the empty key.
  void add(size_t worker, StringSpan keys, std::span<const uint64_t> ordinals, Arena& scratch, const Update& update);

  // After the last add(): an upper estimate of the memory that finishing needs.
  size_t get_memory_bytes() const;

  struct Groups {
    StringSpan keys;
    std::span<const uint64_t> first_ordinals;
    std::span<char* const> states;
  };

  // Visits every group once, in parallel batches and in unspecified order. Consumes the table.
  void finish(const std::function<void(size_t worker, const Groups&, Arena& scratch)>& visit);

  // Like finish(), but in output order, one range per task. Returns false without visiting if the table has spilled.
  bool finish_in_order(const std::function<void(Task&, const Groups&, Arena& scratch)>& visit, OutputSink* sink);

  // Like finish(), for states that are too large to merge: a group may be visited as several serialized states.
  void finish_unmerged(const std::function<void(size_t worker, uint64_t first_ordinal, ByteReader serialized)>& visit);

 private:
  using Visit = std::function<void(size_t, const Groups&, Arena&)>;

  struct alignas(64) LocalTable {
    explicit LocalTable(size_t value_size) : keys(value_size) {}
    CachedHashTable keys;
    bool is_sample = false;     // set once there are too many keys to keep all
    bool is_abandoned = false;  // set once the sample is a small part of the input
  };
  struct alignas(64) SharedTable {
    explicit SharedTable(size_t value_size) : keys(value_size) {}
    HashTable keys;
    std::mutex mutex;
    size_t rows = 0;  // since it last spilled
  };

  size_t get_value_size() const { return sizeof(uint64_t) + operations_.size(); }
  static std::span<char*> find_states(HashTable& table, const Records& records, Selection positions, Arena& scratch);
  void add_local(CachedHashTable& table, StringSpan keys, std::span<const uint64_t> ordinals, Arena& scratch,
                 const Update& update) const;
  size_t add_frequent_keys(size_t worker, StringSpan keys, std::span<const uint64_t> ordinals, Arena& scratch,
                           const Update& update);
  void add_rare_keys(size_t worker, StringSpan keys, std::span<const uint64_t> ordinals, Arena& scratch,
                     const Update& update);
  void add_shared(size_t worker, const Records& records, Arena& scratch, const Update& update);
  static Groups get_groups(const HashTable& table, std::span<char* const> values, Arena& scratch);
  void visit_groups(size_t worker, const HashTable& table, const Visit& visit) const;
  using ConsumeRecords = std::function<void(const Records& serialized, Arena&)>;
  void serialize_groups(const Groups& groups, Hashes hashes, Arena& scratch,
                        const ConsumeRecords& consume_records) const;
  void drain_table(size_t worker, HashTable& table, const ConsumeRecords& consume_records) const;
  void spill_without_table(size_t worker, const Records& records, Arena& scratch, const Update& update);
  void merge_into_shared_tables(size_t worker);
  size_t get_shared_table_limit() const;
  void spill(size_t worker, HashTable& table);
  bool consolidate_tables();
  size_t get_table_bytes() const;
  size_t choose_thread_count() const;
  void finish_in_memory(const Visit& visit);
  void merge_further_passes(HashTable& table, const SpillPartition& partition) const;
  void finish_spilled(bool merge, const std::function<void(size_t, const HashTable&, const SpillPartition&)>& visit);

  const GroupStateOperations& operations_;
  size_t memory_limit_bytes_;
  size_t spare_bytes_;
  size_t thread_count_;
  int shard_bits_;
  std::vector<std::unique_ptr<LocalTable>> local_tables_;
  std::atomic<size_t> abandoned_table_count_ = 0;
  std::vector<std::unique_ptr<SharedTable>> shared_tables_;
  PartitionedSpill spilled_;
  // If tables spill before their keys repeat, they only cost time, so this many further rows bypass them.
  std::atomic<int64_t> bypass_row_count_ = 0;
};

}  // namespace hiveless
