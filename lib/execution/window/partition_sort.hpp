// Sorts the items of one hash bucket, a few partitions at a time, so that all random accesses stay within the cache.
#pragma once

#include <functional>

#include "execution/window/bucket_item.hpp"
#include "execution/window/sorted_blocks.hpp"
#include "storage/cached_hash_table.hpp"

namespace hiveless::window {

// Serves one thread.
class PartitionSort {
 public:
  // Whole partitions, with the flags of their rows. The records' keys lack the partition prefix.
  using Visit = std::function<void(std::span<const SortEntry> sorted, std::span<const uint8_t> flags)>;
  using TryReserve = std::function<bool(size_t total_bytes)>;

  explicit PartitionSort(bool reads_peers) : reads_peers_(reads_peers) {}

  // `pieces` are padded and hold BucketItems. The partitions are visited in an arbitrary order. Returns false without a
  // visit if `try_reserve` refuses the memory for the grouped records.
  bool try_sort_partitions(std::span<const std::string_view> pieces, const TryReserve& try_reserve, const Visit& visit);

 private:
  // The records of a partition are in a list of chunks, whose sizes grow.
  struct Chunk {
    Chunk* next;
    char* end;  // of the records, which follow this header
  };
  struct Partition {
    Chunk* first_chunk;
    Chunk* last_chunk;
    char* limit;  // of the last chunk's records
    size_t row_count;
  };

  void append_record(Partition& partition, const BucketItem& item);
  bool try_group_items(std::span<const std::string_view> pieces, const TryReserve& try_reserve,
                       CachedHashTable& partitions);
  void sort_run(size_t row_count, const Visit& visit);

  bool reads_peers_;
  std::vector<const Partition*> run_;  // the partitions of the next visit
  std::vector<std::string_view> chunk_records_;
  RecordSort sort_;
  Arena chunk_arena_;
  Arena scratch_;
};

}  // namespace hiveless::window
