// Memory backed by huge pages: page faults and TLB misses would otherwise dominate hash tables and sorts.
#pragma once

#include <cstddef>
#include <utility>

namespace hiveless {

// An uninitialized block of at least `min_size` bytes, aligned to 16 bytes.
class MemoryBlock {
 public:
  MemoryBlock() = default;
  explicit MemoryBlock(size_t min_size);
  static MemoryBlock zeroed(size_t min_size);
  MemoryBlock(MemoryBlock&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  MemoryBlock& operator=(MemoryBlock&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~MemoryBlock();

  char* data() const { return data_; }
  size_t size() const { return size_; }
  template <typename T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

 private:
  char* data_ = nullptr;
  size_t size_ = 0;
};

// Returns pooled free blocks to the kernel. Call between two phases that each use the whole memory limit.
void release_idle_blocks();

}  // namespace hiveless
