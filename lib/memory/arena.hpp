// A bump allocator for objects with a common lifetime, such as the vectors of a batch. Not thread-safe.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "common/bytes.hpp"
#include "memory/memory_block.hpp"

namespace hiveless {

class Arena {
 public:
  // Uninitialised, aligned to 8 bytes, and followed by kPadding readable bytes.
  char* allocate(size_t size) {
    size = (size + 7) & ~size_t{7};
    if (size >= static_cast<size_t>(end_ - next_)) add_block(size);
    return std::exchange(next_, next_ + size);
  }

  // Allocates `size` bytes and writable padding, as copy_padded() requires.
  char* allocate_for_copies(size_t size) { return allocate(size + kPadding); }

  // Uninitialised, for types that need no destructor.
  template <typename T>
  std::span<T> allocate_array(size_t count) {
    char* start = allocate(count * sizeof(T) + (alignof(T) > 8 ? alignof(T) : 0));
    return {reinterpret_cast<T*>(start + -reinterpret_cast<uintptr_t>(start) % alignof(T)), count};
  }

  std::span<uint8_t> allocate_zeroed(size_t count) {
    const std::span<uint8_t> flags = allocate_array<uint8_t>(count);
    std::memset(flags.data(), 0, count);
    return flags;
  }

  std::string_view copy(std::string_view text) {
    char* start = allocate(text.size());
    text.copy(start, text.size());
    return {start, text.size()};
  }

  // Invalidates all allocations and keeps the blocks for reuse.
  void reset();

  // The total size of the blocks.
  size_t bytes() const { return bytes_; }

 private:
  void add_block(size_t size);

  std::vector<MemoryBlock> blocks_;
  size_t blocks_in_use_ = 0;
  size_t bytes_ = 0;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

// Returns the values whose flag is 1. Each flag must be 0 or 1.
template <typename T>
std::span<const T> filter_by_mask(std::span<const T> values, std::span<const uint8_t> flags, Arena& arena) {
  const std::span<T> selected = arena.allocate_array<T>(values.size() + 1);
  size_t count = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    selected[count] = values[i];
    count += flags[i];
  }
  return selected.first(count);
}

}  // namespace hiveless
