#include "io/spill_stream.hpp"

#include "common/check.hpp"

namespace hiveless {

char* SpillStream::start_block(size_t item_bytes) {
  if (item_bytes >> 31 != 0) throw Error("one group's state is larger than the limit of 2 GB");
  if (!pending_.empty()) blocks_.emplace_back(pending_);
  pending_.clear();
  return pending_.reserve_tail(std::max(item_bytes, block_bytes_ - kPadding));
}

void SpillStream::finish() {
  if (!pending_.empty()) blocks_.emplace_back(pending_);
  pending_ = Buffer();
}

void SpillStream::read(size_t block, Buffer& to) const {
  HIVELESS_DEBUG_CHECK(pending_.empty() && block < blocks_.size());
  constexpr size_t kPrefetchBlockCount = 8;
  if (block + kPrefetchBlockCount < blocks_.size()) blocks_[block + kPrefetchBlockCount].prefetch();
  blocks_[block].read(to);
}

}  // namespace hiveless
