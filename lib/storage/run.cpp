#include "storage/run.hpp"

#include "common/check.hpp"

namespace hiveless {

void Run::read(uint64_t from, size_t count, char* to) const {
  HIVELESS_DEBUG_CHECK(!blocks_.empty() && from + count <= size_);
  constexpr size_t kPrefetchBlockCount = 4;
  const size_t block_bytes = blocks_[0].size();
  for (const uint64_t end = from + count; from < end; from += count, to += count) {
    const size_t block = from / block_bytes;
    const size_t start = from % block_bytes;
    count = std::min<uint64_t>(end - from, block_bytes - start);
    if (start == 0 && block + kPrefetchBlockCount < blocks_.size()) blocks_[block + kPrefetchBlockCount].prefetch();
    blocks_[block].read(start, count, to);
  }
}

void RunWriter::write_full_blocks() {
  std::string_view remaining = pending_.view();
  for (; remaining.size() >= block_bytes_; remaining.remove_prefix(block_bytes_)) {
    run_.blocks_.emplace_back(remaining.substr(0, block_bytes_));
    run_.size_ += block_bytes_;
  }
  pending_.truncate(remaining.copy(pending_.data(), remaining.size()));
}

Run RunWriter::finish() && {
  run_.blocks_.emplace_back(pending_);
  run_.size_ += pending_.size();
  return std::move(run_);
}

}  // namespace hiveless
