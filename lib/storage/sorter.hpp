// A parallel external sort of records by key and ordinal.
#pragma once

#include <functional>
#include <mutex>
#include <vector>

#include "parallel/tasks.hpp"
#include "storage/record_sort.hpp"
#include "storage/run_merge.hpp"
#include "vector/vector.hpp"

namespace hiveless {

// Each thread sorts its buffered records into a run, which is spilled if it does not fit in memory. The merge divides
// all runs at common keys, and each task sorts one of the resulting ranges.
class Sorter {
 public:
  Sorter(size_t memory, size_t thread_count);

  // Different workers may call this concurrently. `key` and `payload` must be padded, no key may be a proper prefix of
  // another, and each (key, ordinal) pair must be unique.
  void add(size_t worker, std::string_view key, uint64_t ordinal, std::string_view payload) {
    RunBuffer& run_buffer = run_buffers_[worker];
    Record::append(run_buffer.records, key, ordinal, payload);
    if (run_buffer.records.size() + ++run_buffer.count * RecordSort::kBytesPerRecord > run_buffer.limit)
      flush_run(run_buffer);
  }

  // After the last add(): an upper estimate of the memory that read() needs.
  size_t get_memory_bytes() const;

  // Visits the records in order, one range per task. May be called only once.
  using Visit = std::function<void(Task&, std::span<const SortEntry> sorted, Arena& scratch)>;
  void read(const Visit& visit, OutputSink* sink);

 private:
  struct alignas(64) RunBuffer {
    Buffer records;
    size_t count = 0;
    size_t limit = 0;
    MergeRange range;
    RecordSort sort;
    Arena scratch;
  };

  void flush_run(RunBuffer& run_buffer);
  void finish_run(RunBuffer& run_buffer);
  void spill_memory_runs();
  size_t get_run_size_limit(size_t run_count) const;
  size_t get_total_window_bytes() const;
  void merge_runs(std::span<Run> runs, const Visit& visit, OutputSink* sink);
  void reduce_run_count();

  size_t memory_limit_bytes_;
  size_t block_bytes_;
  std::vector<RunBuffer> run_buffers_;
  std::mutex mutex_;
  std::vector<Run> runs_;
  size_t memory_for_runs_;  // part of the limit; the rest is for run buffers, then for the merge
  size_t bytes_in_memory_ = 0;
  size_t spilled_run_count_ = 0;
};

}  // namespace hiveless
