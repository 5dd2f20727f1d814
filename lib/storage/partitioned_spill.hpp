// Spilled records, hash-partitioned so that each partition can be processed in memory.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

#include "parallel/tasks.hpp"
#include "storage/spill_partition.hpp"

namespace hiveless {

class PartitionedSpill {
 public:
  PartitionedSpill(size_t memory, size_t thread_count);
  // Returns the part of `memory` that the partitions' write buffers do not use.
  static size_t get_usable_memory(size_t memory) { return memory - memory / 16; }

  // Thread-safe. With a non-null `task`, every task of the run must call it, and the records keep the input order.
  void add(Task* task, const Records& records, Arena& scratch);
  bool empty() const { return !has_records_; }
  // Flushes and frees the write buffers. consume() calls it if necessary.
  void finish_writing();

  // Visits the partitions with equal index of all `inputs` together, in parallel, and then frees their disk space.
  using Visit = std::function<void(size_t worker, size_t index, std::span<const SpillPartition> partitions)>;
  static void consume(const std::vector<PartitionedSpill*>& inputs, const Visit& visit);

  // Like consume(), but repartitions recursively while `work` returns false; see Repartitioner.
  void for_each_partition(const std::function<bool(size_t worker, const SpillPartition&)>& work);

 private:
  // A group of partitions. Tasks are pipelined across the shards.
  struct Shard {
    OrderedSection section;
    std::mutex mutex;
  };

  size_t thread_count_;
  std::vector<RecordSpillStream> streams_;
  std::vector<Shard> shards_;
  std::atomic<bool> has_records_ = false;
};

}  // namespace hiveless
