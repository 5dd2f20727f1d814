// Variable-length items, divided into numbered buckets: in memory while the reservation can grow, and otherwise on
// disk.
#pragma once

#include <atomic>
#include <deque>
#include <vector>

#include "io/spill_manager.hpp"
#include "memory/arena.hpp"
#include "memory/memory_manager.hpp"

namespace hiveless {

// Each thread appends to its own list of chunks for each bucket, so no item is moved in memory. The chunks of a group
// of adjacent buckets share slabs, which are freed together.
class BucketStore {
 public:
  // Whole items of one bucket.
  struct Piece {
    const char* memory = nullptr;  // null if the piece is spilled
    const SpillBlock* block = nullptr;
    uint32_t offset = 0;  // in `block`
    uint32_t size = 0;
  };

  // The items of one thread. Its methods are not thread-safe.
  class alignas(64) Writer {
   public:
    explicit Writer(BucketStore& store) : store_(store) {}

    // Returns the memory for an item of `size` bytes. The caller fills it before the next call, and may use
    // copy_padded().
    char* append_item(size_t bucket, size_t size) {
      constexpr size_t kPrefetchBytes = 128;  // the hardware prefetcher cannot follow one stream per bucket
      Cursor& cursor = cursors_[bucket];
      if (size > static_cast<size_t>(cursor.limit - cursor.next)) [[unlikely]] {
        add_chunk(bucket, size);
      }
      ++cursor.item_count;
      __builtin_prefetch(cursor.next + kPrefetchBytes, /*rw=*/1);
      return std::exchange(cursor.next, cursor.next + size);
    }

   private:
    friend BucketStore;

    // The bucket's last chunk, which is not yet among its pieces.
    struct Cursor {
      char* start = nullptr;
      char* next = nullptr;
      char* limit = nullptr;
      size_t item_count = 0;  // of all chunks
    };

    struct SlabGroup {
      std::vector<MemoryBlock> slabs;
      size_t bytes = 0;
      std::span<char> unused;  // of the last slab
    };

    void add_chunk(size_t bucket, size_t item_size);
    void close_chunk(size_t bucket);
    void spill_chunks();
    void free_slabs(SlabGroup& group);

    BucketStore& store_;
    std::vector<Cursor> cursors_;
    std::vector<std::vector<Piece>> pieces_;  // by bucket, the spilled ones first
    std::vector<SlabGroup> slab_groups_;
    std::deque<SpillBlock> blocks_;
  };

  // `reservation` must outlive the store, and is not used otherwise meanwhile.
  BucketStore(MemoryReservation& reservation, size_t bucket_count, size_t thread_count, size_t group_count = 1);
  ~BucketStore();

  // Different workers may call this concurrently.
  Writer& get_writer(size_t worker);
  // Call once, after the last item. The methods below are then thread-safe.
  void finish_writing();

  size_t get_bucket_count() const { return bucket_count_; }
  size_t get_memory_bytes() const { return memory_bytes_; }
  size_t count_items(size_t bucket) const;
  // Returns the pieces of one writer after those of another, each in the order of its items.
  std::vector<Piece> list_pieces(size_t bucket) const;
  // Returns padded bytes, which are in `arena` if the piece is spilled.
  static std::string_view read_piece(const Piece& piece, Arena& arena);
  // Declares, at most once, that the bucket's pieces will not be read again. Other stores can then reuse the memory.
  void release_bucket(size_t bucket);

 private:
  MemoryReservation& reservation_;
  size_t bucket_count_;
  size_t group_size_;                                 // in buckets
  std::vector<std::atomic<size_t>> released_counts_;  // by group
  std::deque<Writer> writers_;
  std::atomic<size_t> memory_bytes_ = 0;
  std::atomic<bool> has_large_slabs_ = false;  // if set, the pool would retain much memory when they are freed
};

}  // namespace hiveless
