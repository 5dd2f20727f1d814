// Divides sorted runs into consecutive key ranges, which can be sorted independently.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "storage/record.hpp"
#include "storage/run.hpp"

namespace hiveless {

// Unsorted records that all precede those of later ranges.
struct MergeRange {
  std::vector<std::string_view> pieces;
  std::vector<std::shared_ptr<const MemoryBlock>> blocks;  // own the pieces of spilled runs
  size_t count = 0;
  size_t bytes = 0;
};

class RunMerge {
 public:
  // Indexes about `window_bytes` of each run at a time, and reads spilled runs in blocks of `block_bytes`.
  RunMerge(std::span<const Run> runs, size_t window_bytes, size_t block_bytes);

  // Returns an empty range when the runs are exhausted.
  MergeRange take_range();

 private:
  struct Cursor {
    const Run* run;
    uint64_t position = 0;  // of `text` in the run
    std::string_view text{};
    std::vector<uint32_t> record_offsets{0};     // of the complete records in `text`, then their end
    size_t next_record = 0;                      // the first record not yet consumed
    std::shared_ptr<const MemoryBlock> block{};  // the run's bytes from block_start to block_end
    uint64_t block_start = 0;
    uint64_t block_end = 0;

    size_t get_record_count() const { return record_offsets.size() - 1; }
    std::string_view get_key(size_t index) const {
      return Record(text.data() + record_offsets[index]).key_and_ordinal();
    }
    bool is_last_window() const { return position + record_offsets.back() == run->size(); }
  };

  const char* load_bytes(Cursor& cursor, size_t size) const;
  void refill_window(Cursor& cursor) const;
  bool append_records_up_to_bound(MergeRange& range);

  size_t window_bytes_;
  size_t block_bytes_;
  std::vector<Cursor> cursors_;
};

}  // namespace hiveless
