// Writes rows to one file per partition, in input order, in flat memory and with few files open.
//
// A batch's rows for one partition are a segment. Segments are given their offsets in input order, and can then be
// written by any thread at any time: a large one at once, a small one together with others that have gathered in its
// buffer.
#pragma once

#include <atomic>
#include <mutex>
#include <semaphore>
#include <span>
#include <string>
#include <vector>

#include "io/spill_manager.hpp"
#include "parallel/tasks.hpp"
#include "storage/hash_table.hpp"

namespace hiveless {

// All but finish() may be called from any thread.
class PartitionFiles {
 public:
  PartitionFiles(std::string directory, size_t memory_bytes, size_t thread_count);

  // The numbers of the partitions at these paths below the directory. Nothing is made until a partition has rows.
  std::span<const uint32_t> find_or_add_partitions(StringSpan paths, Arena& arena);

  // Adds each row, with a line end, to its partition. Every task of the reading must call this.
  void add(StringSpan rows, std::span<const uint32_t> partitions, Arena& arena, Task& task);

  // Writes what is still buffered.
  void finish();

 private:
  struct Segment {
    uint32_t partition;
    uint32_t size;
    uint64_t offset;
    char* bytes;
  };

  // Shared by the partitions whose numbers are equal modulo the number of buffers.
  struct WriteBuffer {
    Buffer segments;
    std::vector<SpillBlock> spilled;
  };

  struct FullBuffer {
    size_t buffer;
    Buffer segments;
  };

  std::vector<Segment> make_segments(StringSpan rows, std::span<const uint32_t> partitions, Arena& arena,
                                     size_t worker);
  void buffer_segment(const Segment& segment, std::vector<FullBuffer>& full);
  void flush_buffer(const FullBuffer& full);
  void write_buffered(const Buffer& buffered);
  void write(std::span<const Segment> segments, Buffer& joined);

  const std::string directory_;
  const size_t threads_;
  const size_t buffer_bytes_;
  const size_t window_bytes_;  // of spilled segments that a thread reads back at a time

  std::mutex mutex_;  // for the next two, and WriteBuffer::spilled
  HashTable numbers_{sizeof(uint64_t)};
  std::vector<std::string_view> paths_;
  std::atomic<size_t> partition_count_ = 0;

  // For each worker, each partition's index among the segments of the current batch, counted from 1.
  std::vector<std::vector<uint32_t>> segment_numbers_;

  OrderedSection in_order_;  // for the next two
  std::vector<uint64_t> file_sizes_;
  std::vector<WriteBuffer> buffers_;

  std::counting_semaphore<> open_files_{16};
};

}  // namespace hiveless
