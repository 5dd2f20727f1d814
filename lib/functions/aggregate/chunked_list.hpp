// The records of an aggregate that keeps every value, in chunks that double in size and never move.
#pragma once

#include <algorithm>
#include <string_view>

#include "memory/arena.hpp"

namespace hiveless {

// Zero bytes are an empty list.
class ChunkedList {
 public:
  // Returns `size` contiguous bytes for one record.
  char* append(size_t size, Arena& heap) {
    if (size > capacity_ - used_) [[unlikely]] {
      add_chunk(size, heap);
    }
    return last_ + std::exchange(used_, used_ + static_cast<uint32_t>(size));
  }

  void prefetch_end() const { __builtin_prefetch(last_ + used_); }

  // Calls `visit(bytes)` for each chunk, the last first.
  template <typename Visit>
  void for_each_chunk(Visit visit) const {
    for (Link link{last_, used_}; link.bytes != nullptr; link = load<Link>(link.bytes - sizeof(Link))) {
      visit(std::string_view(link.bytes, link.size));
    }
  }

 private:
  // The header of a chunk, which points to the previous chunk.
  struct Link {
    const char* bytes;
    size_t size;
  };

  void add_chunk(size_t size, Arena& heap) {
    constexpr size_t kMaxChunkBytes = 16 << 10;
    capacity_ = std::max(size, std::clamp<size_t>(2 * size_t{capacity_}, 32, kMaxChunkBytes));
    last_ = store(heap.allocate(sizeof(Link) + capacity_), Link{last_, used_});
    used_ = 0;
  }

  char* last_;
  uint32_t used_;
  uint32_t capacity_;
};

}  // namespace hiveless
