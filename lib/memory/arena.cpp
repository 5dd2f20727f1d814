#include "memory/arena.hpp"

#include <algorithm>

namespace hiveless {

void Arena::reset() {
  // Frees the blocks that were unused since the last reset, so that one long row does not retain memory.
  for (; blocks_.size() > blocks_in_use_; blocks_.pop_back()) bytes_ -= blocks_.back().size();
  blocks_in_use_ = 0;
  next_ = end_ = nullptr;
}

void Arena::add_block(size_t size) {
  constexpr size_t kMinBlockBytes = size_t{4} << 10;
  constexpr size_t kMaxBlockBytes = size_t{256} << 10;
  const size_t required_bytes = size + kPadding + 8;
  if (blocks_in_use_ == blocks_.size()) blocks_.emplace_back();
  MemoryBlock& block = blocks_[blocks_in_use_++];
  if (block.size() < required_bytes) {
    bytes_ -= block.size();
    block = MemoryBlock(std::max(required_bytes, std::clamp(bytes_ / 2, kMinBlockBytes, kMaxBlockBytes)));
    bytes_ += block.size();
  }
  next_ = block.data();
  end_ = next_ + block.size() - kPadding;
}

}  // namespace hiveless
