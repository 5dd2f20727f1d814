#include "memory/memory_block.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <new>
#include <vector>

namespace hiveless {
namespace {

constexpr size_t kHugePageBytes = size_t{2} << 20;

// Smaller blocks are allocated on the heap. Sanitizers track only the heap, so their builds use it for all blocks.
#ifdef HIVELESS_SANITIZED
constexpr size_t kMinMappedBytes = SIZE_MAX;
#else
constexpr size_t kMinMappedBytes = size_t{32} << 10;
#endif

char* map_huge_pages(size_t size) {
  void* mapped = mmap(nullptr, size + kHugePageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const size_t leading_bytes = -reinterpret_cast<uintptr_t>(mapped) % kHugePageBytes;
  char* start = static_cast<char*>(mapped) + leading_bytes;
  if (leading_bytes > 0) munmap(mapped, leading_bytes);
  munmap(start + size, kHugePageBytes - leading_bytes);
  madvise(start, size, MADV_HUGEPAGE);
  madvise(start, size, MADV_DONTFORK);  // a side channel's child process must not retain the query's memory
  return start;
}

// Blocks smaller than a huge page have power-of-two sizes, are carved from huge pages, and are reused through free
// lists.
class BlockPool {
 public:
  char* allocate(size_t size) {
    const std::lock_guard lock(mutex_);
    auto& free_list = free_lists_.at(std::countr_zero(size));
    if (!free_list.empty()) {
      char* block = free_list.back();
      free_list.pop_back();
      return block;
    }
    if (size > unused_page_bytes_) {
      for (; unused_page_bytes_ > 0; unused_page_bytes_ &= unused_page_bytes_ - 1) {
        free_lists_.at(std::countr_zero(unused_page_bytes_))
            .push_back(page_ + (unused_page_bytes_ & (unused_page_bytes_ - 1)));
      }
      page_ = map_huge_pages(kHugePageBytes);
      unused_page_bytes_ = kHugePageBytes;
    }
    unused_page_bytes_ -= size;
    return page_ + unused_page_bytes_;
  }

  void deallocate(char* block, size_t size) {
    const std::lock_guard lock(mutex_);
    free_lists_.at(std::countr_zero(size)).push_back(block);
  }

  // A completely free huge page is unmapped, because after MADV_DONTNEED it would fault back in as small pages.
  void release_free_blocks() {
    const std::lock_guard lock(mutex_);
    const auto get_page_start = [](char* block) { return block - reinterpret_cast<uintptr_t>(block) % kHugePageBytes; };
    std::map<char*, size_t> free_bytes;
    for (size_t bits = 0; bits < free_lists_.size(); ++bits) {
      for (char* block : free_lists_[bits]) free_bytes[get_page_start(block)] += size_t{1} << bits;
    }
    for (size_t bits = 0; bits < free_lists_.size(); ++bits) {
      std::erase_if(free_lists_[bits],
                    [&](char* block) { return free_bytes[get_page_start(block)] == kHugePageBytes; });
      for (char* block : free_lists_[bits]) madvise(block, size_t{1} << bits, MADV_DONTNEED);
    }
    for (const auto& [page, bytes] : free_bytes) {
      if (bytes == kHugePageBytes) munmap(page, kHugePageBytes);
    }
  }

 private:
  std::mutex mutex_;
  std::array<std::vector<char*>, std::countr_zero(kHugePageBytes)> free_lists_;
  char* page_ = nullptr;
  size_t unused_page_bytes_ = 0;
};

BlockPool& get_block_pool() {
  static BlockPool pool;
  return pool;
}

}  // namespace

MemoryBlock::MemoryBlock(size_t min_size) : size_(min_size) {
  if (min_size < kMinMappedBytes) {
    data_ = static_cast<char*>(::operator new(size_));
  } else if (min_size <= kHugePageBytes / 2) {
    size_ = std::bit_ceil(min_size);
    data_ = get_block_pool().allocate(size_);
  } else {
    size_ = (min_size + kHugePageBytes - 1) / kHugePageBytes * kHugePageBytes;
    data_ = map_huge_pages(size_);
  }
}

MemoryBlock MemoryBlock::zeroed(size_t min_size) {
  MemoryBlock block(min_size);
  const bool is_newly_mapped = block.size_ >= std::max(kMinMappedBytes, kHugePageBytes);
  if (!is_newly_mapped) std::memset(block.data_, 0, block.size_);
  return block;
}

MemoryBlock::~MemoryBlock() {
  if (size_ < kMinMappedBytes) {
    ::operator delete(data_);
  } else if (size_ < kHugePageBytes) {
    get_block_pool().deallocate(data_, size_);
  } else {
    munmap(data_, size_);
  }
}

void release_idle_blocks() { get_block_pool().release_free_blocks(); }

}  // namespace hiveless
