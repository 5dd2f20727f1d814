// A spill stream that holds a list of matches for each probe row.
#pragma once

#include <optional>

#include "io/spill_stream.hpp"

namespace hiveless {

// A match is a code and its bytes. The code is 0 at the end of a row, 1 for a null match, and otherwise 2 plus its
// size.
class MatchWriter {
 public:
  explicit MatchWriter(size_t block_bytes) : stream_(block_bytes) {}

  // `match` is padded, or its data() is null.
  void add(std::string_view match) {
    stream_.append(kMaxSizeBytes + match.size(), [&](char* to) {
      return match.data() == nullptr ? store_size(to, 1) : copy_padded(store_size(to, match.size() + 2), match);
    });
  }
  void end_row() {
    stream_.append(kMaxSizeBytes, [](char* to) { return store_size(to, 0); });
  }

  SpillStream finish() && {
    stream_.finish();
    return std::move(stream_);
  }

 private:
  SpillStream stream_;
};

class MatchReader {
 public:
  MatchReader() : stream_(0) {}
  explicit MatchReader(MatchWriter writer) : stream_(std::move(writer).finish()) {}

  // Returns nullopt at the end of a row's list. The match is padded and valid until the next call.
  std::optional<std::string_view> next() {
    if (next_ == end_) [[unlikely]] {
      stream_.read(blocks_read_++, block_);
      next_ = block_.data();
      end_ = block_.view().end();
    }
    const size_t size = take_size(next_);
    if (size == 0) return {};
    if (size == 1) return std::string_view();
    // Many readers are interleaved, so the prefetch completes before this one is called again.
    __builtin_prefetch(next_ + size + kPadding);
    return take_bytes(next_, size - 2);
  }

 private:
  SpillStream stream_;
  Buffer block_;
  size_t blocks_read_ = 0;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
};

}  // namespace hiveless
