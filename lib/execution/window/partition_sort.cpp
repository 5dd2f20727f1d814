#include "execution/window/partition_sort.hpp"

#include <algorithm>
#include <array>

namespace hiveless::window {
namespace {

// Visits the items by ascending ordinal. Each piece has ascending ordinals, and interleaves with those of other threads
// in runs of one batch. Returns false if `may_continue`, which is called after each run, does.
template <typename Visit, typename MayContinue>
[[gnu::always_inline]] inline bool merge_items(std::span<const std::string_view> pieces, const Visit& visit,
                                               const MayContinue& may_continue) {
  constexpr size_t kPrefetchBytes = 512;
  struct Head {
    uint64_t ordinal;
    std::string_view items;
  };
  std::vector<Head> heap;
  for (const std::string_view items : pieces) heap.push_back({load_item_ordinal(items.data()), items});
  std::ranges::make_heap(heap, std::greater(), &Head::ordinal);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, std::greater(), &Head::ordinal);
    const uint64_t end_ordinal = heap.size() > 1 ? heap[0].ordinal : UINT64_MAX;
    const char* next = heap.back().items.begin();
    const char* const end = heap.back().items.end();
    do {
      __builtin_prefetch(next + kPrefetchBytes);
      visit(take_bucket_item(next));
    } while (next != end && load_item_ordinal(next) < end_ordinal);
    if (!may_continue()) return false;
    heap.pop_back();
    if (next == end) continue;
    heap.push_back({load_item_ordinal(next), {next, end}});
    std::ranges::push_heap(heap, std::greater(), &Head::ordinal);
  }
  return true;
}

}  // namespace

[[gnu::always_inline]] inline void PartitionSort::append_record(Partition& partition, const BucketItem& item) {
  constexpr size_t kMaxChunkBytes = size_t{16} << 10;
  const size_t size = Record::kHeader + item.sort_key.size() + sizeof item.ordinal + item.arguments.size();
  if (partition.row_count == 0 || partition.last_chunk->end + size > partition.limit) [[unlikely]] {
    const size_t capacity = std::max(std::min(size * (partition.row_count + 2), kMaxChunkBytes), size);
    char* const records = chunk_arena_.allocate_for_copies(sizeof(Chunk) + capacity) + sizeof(Chunk);
    Chunk*& link = partition.row_count == 0 ? partition.first_chunk : partition.last_chunk->next;
    partition.last_chunk = link = new (records - sizeof(Chunk)) Chunk{nullptr, records};
    partition.limit = records + capacity;
  }
  ++partition.row_count;
  char* const start = std::exchange(partition.last_chunk->end, partition.last_chunk->end + size);
  __builtin_prefetch(start + 128, /*rw=*/1);
  Record::complete(start, copy_padded(start + Record::kHeader, item.sort_key), item.ordinal, item.arguments);
}

// Each partition's records are in input order, which the stable sort keeps among ties.
bool PartitionSort::try_group_items(std::span<const std::string_view> pieces, const TryReserve& try_reserve,
                                    CachedHashTable& partitions) {
  constexpr size_t kBatchSize = 128;
  // An item without the addresses that its partition prefix implies.
  struct PendingItem {
    uint64_t ordinal;
    uint32_t sort_key_size;
    uint32_t argument_size;
  };
  std::array<PendingItem, kBatchSize> items{};
  std::array<std::string_view, kBatchSize> prefixes;
  std::array<char*, kBatchSize> values{};
  size_t item_count = 0;
  const auto append_items = [&] {
    const size_t count = std::exchange(item_count, 0);
    scratch_.reset();
    partitions.find_or_insert(std::span(prefixes).first(count), std::span(values).first(count), scratch_);
    for (size_t i = 0; i < count; ++i) {
      const std::string_view sort_key(prefixes[i].end(), items[i].sort_key_size);
      append_record(*reinterpret_cast<Partition*>(values[i]),
                    {items[i].ordinal, prefixes[i], sort_key, {sort_key.end(), items[i].argument_size}});
    }
  };
  const auto add_item = [&](const BucketItem& item) {
    items[item_count] = {item.ordinal, static_cast<uint32_t>(item.sort_key.size()),
                         static_cast<uint32_t>(item.arguments.size())};
    prefixes[item_count] = item.partition_prefix;
    if (++item_count == kBatchSize) append_items();
  };
  size_t reserved_bytes = 0;
  const auto has_memory = [&] {
    const size_t bytes = chunk_arena_.bytes() + partitions.get_memory_bytes();
    return bytes <= reserved_bytes || try_reserve(reserved_bytes = bytes);
  };
  if (!merge_items(pieces, add_item, has_memory)) return false;
  append_items();
  return has_memory();
}

void PartitionSort::sort_run(size_t row_count, const Visit& visit) {
  scratch_.reset();
  const auto all_entries = scratch_.allocate_array<SortEntry>(row_count);
  const auto spare_entries = scratch_.allocate_array<SortEntry>(row_count);
  const auto all_flags = scratch_.allocate_array<uint8_t>(row_count);
  std::ranges::fill(all_flags, kStartsPeers);
  size_t start = 0;
  for (const Partition* partition : run_) {
    chunk_records_.clear();
    for (const Chunk* chunk = partition->first_chunk; chunk != nullptr; chunk = chunk->next) {
      chunk_records_.emplace_back(reinterpret_cast<const char*>(chunk + 1), chunk->end);
    }
    const auto entries = all_entries.subspan(start, partition->row_count);
    uint8_t* const flags = &all_flags[std::exchange(start, start + partition->row_count)];
    const bool has_whole_keys = sort_.sort_into(chunk_records_, entries, spare_entries);
    flags[0] |= kStartsPartition;
    for (size_t i = 1; reads_peers_ && i < entries.size(); ++i) {
      const bool is_peer = has_whole_keys
                               ? entries[i - 1].word == entries[i].word
                               : equal_padded(Record(entries[i - 1].record).key(), Record(entries[i].record).key());
      flags[i] = is_peer ? 0 : kStartsPeers;
    }
  }
  run_.clear();
  visit(all_entries, all_flags);
}

bool PartitionSort::try_sort_partitions(std::span<const std::string_view> pieces, const TryReserve& try_reserve,
                                        const Visit& visit) {
  chunk_arena_.reset();
  CachedHashTable partitions(sizeof(Partition));
  if (!try_group_items(pieces, try_reserve, partitions)) return false;
  size_t row_count = 0;
  partitions.get_table().for_each([&](std::span<char* const> values) {
    for (const char* value : values) {
      const auto* partition = reinterpret_cast<const Partition*>(value);
      if (row_count > 0 && row_count + partition->row_count > SortedBlock::kMaxRowCount) {
        sort_run(std::exchange(row_count, 0), visit);
      }
      run_.push_back(partition);
      row_count += partition->row_count;
    }
  });
  sort_run(row_count, visit);
  return true;
}

}  // namespace hiveless::window
