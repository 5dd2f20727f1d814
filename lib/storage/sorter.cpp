#include "storage/sorter.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace hiveless {
namespace {

constexpr size_t kMinRunBytes = size_t{32} << 10;
constexpr size_t kCacheResidentRunBytes = size_t{12} << 20;  // sorts within the last-level cache
constexpr size_t kMaxRunBytes = size_t{1} << 30;
constexpr size_t kSpilledRunThreshold = 64;
constexpr size_t kMinWindowBytes = size_t{4} << 10;
// Under a small memory limit, blocks are read in small pieces. Blocks of this size bypass O_DIRECT and stay in the page
// cache.
constexpr size_t kMinBlockBytes = size_t{128} << 10;
constexpr size_t kCacheResidentRangeBytes = size_t{2} << 20;

Run make_memory_run(std::span<const SortEntry> sorted, size_t size) {
  MemoryBlock memory(size + kPadding);
  char* end = memory.data();
  for_each_sorted(sorted, [&](Record record) { end = copy_padded(end, record.bytes()); });
  return {std::move(memory), size};
}

Run make_spilled_run(std::span<const SortEntry> sorted, size_t block_bytes) {
  RunWriter writer(block_bytes);
  for_each_sorted(sorted, [&](Record record) { writer.add(record); });
  return std::move(writer).finish();
}

}  // namespace

Sorter::Sorter(size_t memory, size_t thread_count)
    : memory_limit_bytes_(memory),
      block_bytes_(std::max(get_spill_block_bytes(memory), kMinBlockBytes)),
      run_buffers_(thread_count),
      memory_for_runs_(memory / 2) {
  for (RunBuffer& run_buffer : run_buffers_) run_buffer.limit = kMinRunBytes;
  SpillManager::get_instance().expect(memory_for_runs_);
}

// The run size grows with the run count, which bounds the merge fan-in for large inputs.
size_t Sorter::get_run_size_limit(size_t run_count) const {
  const size_t target_bytes = std::min(kCacheResidentRunBytes * (1 + run_count / 128), kMaxRunBytes);
  return std::max(std::min(target_bytes, (memory_limit_bytes_ - memory_for_runs_) / run_buffers_.size()), kMinRunBytes);
}

// The first call only raises the buffer's limit, so a small input never allocates a full run.
void Sorter::flush_run(RunBuffer& run_buffer) {
  if (run_buffer.limit > kMinRunBytes || memory_limit_bytes_ / 2 / run_buffers_.size() <= kMinRunBytes)
    finish_run(run_buffer);
  const std::lock_guard lock(mutex_);
  if (spilled_run_count_ > kSpilledRunThreshold + 8 * (runs_.size() - spilled_run_count_)) spill_memory_runs();
  run_buffer.limit = get_run_size_limit(runs_.size());
  run_buffer.records.reserve_tail(run_buffer.limit - std::min(run_buffer.limit, run_buffer.records.size()));
}

// Once most runs are spilled, the memory is better used for longer runs and larger read blocks.
void Sorter::spill_memory_runs() {
  if (std::exchange(memory_for_runs_, 0) == 0) return;
  for (Run& run : runs_) {
    if (run.memory() == nullptr) continue;
    RunWriter writer(block_bytes_);
    for_each_record({run.memory(), run.size()}, [&](Record record) { writer.add(record); });
    run = std::move(writer).finish();
  }
  bytes_in_memory_ = 0;
  release_idle_blocks();
}

void Sorter::finish_run(RunBuffer& run_buffer) {
  if (run_buffer.count == 0) return;
  const auto sorted = run_buffer.sort.sort(std::array{run_buffer.records.view()}, std::exchange(run_buffer.count, 0));
  const size_t size = run_buffer.records.size();
  bool stays_in_memory = false;
  {
    const std::lock_guard lock(mutex_);
    // Blocks are rounded up, a small one to as much as twice its size.
    const size_t cost = size + std::min<size_t>(size, size_t{2} << 20);
    stays_in_memory = bytes_in_memory_ + cost <= memory_for_runs_;
    bytes_in_memory_ += stays_in_memory ? cost : 0;
  }
  Run run = stays_in_memory ? make_memory_run(sorted, size) : make_spilled_run(sorted, block_bytes_);
  run_buffer.records.clear();
  const std::lock_guard lock(mutex_);
  spilled_run_count_ += stays_in_memory ? 0 : 1;
  runs_.push_back(std::move(run));
}

// The limit on the sum of all runs' windows. Each window is read, sorted, and copied to a task's output.
size_t Sorter::get_total_window_bytes() const {
  return std::max(memory_limit_bytes_ / 2 / (2 + 3 * run_buffers_.size()), 4 * kMinWindowBytes) +
         std::min(memory_limit_bytes_ / 16, kCacheResidentRangeBytes);
}

void Sorter::merge_runs(std::span<Run> runs, const Visit& visit, OutputSink* sink) {
  const size_t range =
      std::min(get_total_window_bytes(), std::max(kCacheResidentRangeBytes, runs.size() * 4 * kMinWindowBytes));
  const size_t window = std::max(range / std::max<size_t>(runs.size(), 4), kMinWindowBytes);
  // A MergeRange may still reference a run's previous block while the next one is read.
  const size_t range_bytes = std::min(range * (2 + 3 * run_buffers_.size()), memory_limit_bytes_ / 2);
  const size_t spare_bytes_per_run =
      (memory_limit_bytes_ - bytes_in_memory_ - range_bytes) / 2 / std::max<size_t>(runs.size(), 1);
  const size_t block = std::min(spare_bytes_per_run, block_bytes_);
  RunMerge ranges(runs, window, std::bit_floor(std::max(block, 2 * window)));
  const auto take = [&](Task& task) { return (run_buffers_[task.worker].range = ranges.take_range()).count > 0; };
  const auto work = [&](Task& task) {
    RunBuffer& run_buffer = run_buffers_[task.worker];
    const MergeRange merge_range = std::move(run_buffer.range);
    run_buffer.scratch.reset();
    visit(task, run_buffer.sort.sort(merge_range.pieces, merge_range.count), run_buffer.scratch);
  };
  const bool is_small = runs.size() == 1 && runs[0].size() < kMinRunBytes;
  run_ordered_tasks(is_small ? 1 : run_buffers_.size(), take, work, sink);
}

// Repeatedly merges the oldest runs until the windows of all runs fit in memory.
void Sorter::reduce_run_count() {
  const auto get_window_bytes = [](const Run& run) { return std::max(run.largest_record(), kMinWindowBytes); };
  for (;;) {
    size_t count = 0;
    for (size_t windows = 0;
         count < runs_.size() && (count < 4 || windows + get_window_bytes(runs_[count]) <= get_total_window_bytes());
         ++count) {
      windows += get_window_bytes(runs_[count]);
    }
    if (count == runs_.size()) return;
    RunWriter writer(block_bytes_);
    OrderedSection section;
    const auto copy = [&](Task& task, std::span<const SortEntry> sorted, Arena&) {
      task.run_in_order(section, [&] { for_each_sorted(sorted, [&](Record record) { writer.add(record); }); });
    };
    merge_runs({runs_.data(), count}, copy, nullptr);
    runs_.erase(runs_.begin(), runs_.begin() + static_cast<ptrdiff_t>(count));
    runs_.push_back(std::move(writer).finish());
  }
}

size_t Sorter::get_memory_bytes() const {
  if (spilled_run_count_ > 0) return memory_limit_bytes_;
  // A buffer is copied as it becomes a run, and each thread then holds a few merge ranges.
  size_t bytes = bytes_in_memory_;
  for (const RunBuffer& run_buffer : run_buffers_) bytes += 2 * run_buffer.limit + 4 * kCacheResidentRangeBytes;
  return std::min(bytes, memory_limit_bytes_);
}

void Sorter::read(const Visit& visit, OutputSink* sink) {
  const bool is_large = std::any_of(run_buffers_.begin(), run_buffers_.end(),
                                    [](const RunBuffer& run_buffer) { return run_buffer.limit > kMinRunBytes; });
  run_unordered_tasks(is_large ? run_buffers_.size() : 1, run_buffers_.size(), [&](size_t, size_t index) {
    finish_run(run_buffers_[index]);
    run_buffers_[index] = {};
  });
  reduce_run_count();
  merge_runs(runs_, visit, sink);
}

}  // namespace hiveless
