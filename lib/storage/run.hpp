// A sorted run: contiguous records, in memory or spilled.
#pragma once

#include <vector>

#include "io/spill_manager.hpp"
#include "storage/record.hpp"

namespace hiveless {

class Run {
 public:
  Run(MemoryBlock memory, size_t size) : memory_(std::move(memory)), size_(size) {}

  uint64_t size() const { return size_; }
  // Null for a spilled run.
  const char* memory() const { return memory_.data(); }

  // These two require a spilled run.
  size_t largest_record() const { return largest_record_; }
  void read(uint64_t from, size_t count, char* to) const;

 private:
  friend class RunWriter;

  MemoryBlock memory_;
  uint64_t size_;
  size_t largest_record_ = 0;
  std::vector<SpillBlock> blocks_;  // equally sized, except for the last
};

class RunWriter {
 public:
  // `block_bytes` is a power of two.
  explicit RunWriter(size_t block_bytes) : block_bytes_(block_bytes) { pending_.reserve_tail(block_bytes); }

  void add(Record record) {
    const std::string_view bytes = record.bytes();
    run_.largest_record_ = std::max(run_.largest_record_, bytes.size());
    pending_.set_end(copy_padded(pending_.reserve_tail(bytes.size()), bytes));
    if (pending_.size() >= block_bytes_) write_full_blocks();
  }
  Run finish() &&;

 private:
  void write_full_blocks();

  size_t block_bytes_;
  Buffer pending_;
  Run run_{{}, 0};
};

}  // namespace hiveless
