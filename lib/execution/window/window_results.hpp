// The results of a window operation, which are computed in sorted order and emitted in input order.
#pragma once

#include <atomic>
#include <mutex>

#include "execution/batch_emitter.hpp"
#include "storage/bucket_store.hpp"
#include "storage/row_store.hpp"

namespace hiveless::window {

// The results are radix-partitioned by their row's index in the input. Each range of indices is then put in order
// within the cache, without a sort.
class WindowResults {
 public:
  // `fields` describes the results of the `row_count` input rows.
  WindowResults(Schema fields, uint64_t row_count, MemoryReservation& reservation, size_t thread_count);

  // `ordinals` are the rows' indices in the input. Different workers may call this concurrently.
  void add_results(size_t worker, std::span<const uint64_t> ordinals, std::vector<Vector> results);

  // Emits each of `rows`, which are in `layout`, with its results appended.
  void emit_rows(const RowStore& rows, const RowLayout& layout, const OperatorSetup& setup);

 private:
  struct Range {
    std::mutex mutex;
    bool is_loaded = false;
    Arena arena;                  // freed once all rows are emitted
    const char* cells = nullptr;  // one per row, in input order
    size_t cell_size = 0;
    std::atomic<size_t> emitted_count = 0;
  };
  struct RangePart {
    Range* range;
    size_t start;
    size_t row_count;
  };

  void load_range(size_t range_index, Range& range) const;
  Range& get_loaded_range(size_t range_index);
  void load_ranges_until(size_t end_range_index);
  std::vector<RangePart> load_parts(uint64_t first_index, size_t row_count);
  static StringSpan list_results(std::span<const RangePart> parts, size_t row_count, Arena& arena);

  Schema fields_;
  RowLayout layout_;
  int range_bits_;  // log2 of the number of rows in a range
  BucketStore store_;
  std::vector<Range> ranges_;
  std::atomic<size_t> next_range_index_ = 0;  // the first that no thread has begun to load ahead
  std::vector<PerThread<MemoryBatch>> batches_;
};

}  // namespace hiveless::window
