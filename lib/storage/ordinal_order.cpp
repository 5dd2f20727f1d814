#include "storage/ordinal_order.hpp"

#include <algorithm>

#include "storage/record_sort.hpp"

namespace hiveless {
namespace {

struct SortedShard {
  MemoryBlock memory;
  std::span<SortEntry> entries;

  // Returns the entries whose ordinal is in [first, end).
  std::span<const SortEntry> slice_ordinals(uint64_t first, uint64_t end) const {
    return {std::ranges::lower_bound(entries, first, {}, &SortEntry::word),
            std::ranges::lower_bound(entries, end, {}, &SortEntry::word)};
  }
};

SortedShard sort_by_ordinal(HashTable& shard, const std::function<uint64_t(const char*)>& get_ordinal, Arena& scratch) {
  shard.drop_slots();
  SortedShard sorted{MemoryBlock(shard.size() * sizeof(SortEntry)), {}};
  SortEntry* end = sorted.memory.as<SortEntry>();
  shard.for_each([&](std::span<char* const> values) {
    for (const char* value : values) *end++ = {get_ordinal(value), value};
  });
  sorted.entries = {sorted.memory.as<SortEntry>(), end};
  scratch.reset();
  sort_by_word(sorted.entries, scratch.allocate_array<SortEntry>(shard.size()));
  return sorted;
}

}  // namespace

void visit_by_ordinal(std::span<HashTable* const> shards, size_t thread_count,
                      const std::function<uint64_t(const char*)>& get_ordinal,
                      const std::function<void(Task&, std::span<char* const>, Arena&)>& visit, OutputSink* sink) {
  std::vector<PerThread<Arena>> arenas(thread_count);
  std::vector<SortedShard> sorted(shards.size());
  run_unordered_tasks(thread_count, shards.size(), [&](size_t worker, size_t shard) {
    sorted[shard] = sort_by_ordinal(*shards[shard], get_ordinal, arenas[worker]);
  });

  // Each shard is a uniform sample of the ordinals, so the largest one provides the range boundaries.
  const std::span<const SortEntry> sample =
      std::ranges::max_element(sorted, {}, [](const SortedShard& shard) { return shard.entries.size(); })->entries;
  constexpr size_t kCachedRangeSize = 2048;
  const size_t stride = std::clamp<size_t>(sample.size() / (16 * thread_count), 1, kCachedRangeSize / shards.size());
  const auto get_range_start = [&](size_t range) {
    return range == 0 ? 0 : range * stride < sample.size() ? sample[range * stride].word : UINT64_MAX;
  };
  const auto visit_range = [&](Task& task) {
    Arena& scratch = arenas[task.worker];
    scratch.reset();
    std::vector<SortEntry> range;
    for (const SortedShard& shard : sorted) {
      const auto slice = shard.slice_ordinals(get_range_start(task.index), get_range_start(task.index + 1));
      range.insert(range.end(), slice.begin(), slice.end());
    }
    sort_by_word(range, scratch.allocate_array<SortEntry>(range.size()));
    const auto values = scratch.allocate_array<char*>(range.size());
    for (size_t i = 0; i < range.size(); ++i) {
      values[i] = const_cast<char*>(range[i].record);
      __builtin_prefetch(values[i]);
    }
    visit(task, values, scratch);
  };
  run_ordered_tasks(thread_count, (sample.size() + stride - 1) / stride, visit_range, sink);
}

}  // namespace hiveless
