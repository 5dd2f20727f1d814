#include "execution/operators/partition_files.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <numeric>
#include <tuple>

#include "catalog/table_update.hpp"
#include "common/format.hpp"
#include "common/limits.hpp"
#include "io/directory.hpp"

namespace hiveless {
namespace {

constexpr size_t kBufferCount = 256;
constexpr size_t kMaxWriteBytes = size_t{256} << 10;
// A write of less costs more in opening the file than in copying.
constexpr size_t kMinEfficientWriteBytes = size_t{4} << 10;
constexpr size_t kSegmentHeaderBytes = 16;

File open_partition_file(const std::string& directory, bool is_start) {
  const std::string path = join_path(directory, kPartitionFile);
  const auto open_file = [&] { return open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE); };
  int descriptor = is_start ? -1 : open_file();
  if (descriptor < 0) {
    make_directory(directory);
    descriptor = open_file();
  }
  if (descriptor < 0) throw_system_error("write", path);
  return {descriptor, path};
}

}  // namespace

PartitionFiles::PartitionFiles(std::string directory, size_t memory_bytes, size_t thread_count)
    : directory_(std::move(directory)),
      threads_(thread_count),
      buffer_bytes_(
          std::clamp(std::bit_floor(memory_bytes / 4 / kBufferCount), 4 * kMinEfficientWriteBytes, kMaxWriteBytes)),
      window_bytes_(std::clamp(memory_bytes / 8 / thread_count, size_t{1} << 20, size_t{16} << 20)),
      segment_numbers_(thread_count),
      buffers_(kBufferCount) {}

std::span<const uint32_t> PartitionFiles::find_or_add_partitions(StringSpan paths, Arena& arena) {
  const Hashes hashes = hash_keys(paths, arena);
  const auto numbers = arena.allocate_array<uint32_t>(paths.size());
  const auto values = arena.allocate_array<char*>(paths.size());
  const auto is_new = arena.allocate_zeroed(paths.size());
  std::iota(numbers.begin(), numbers.end(), 0);

  const std::lock_guard lock(mutex_);
  numbers_.find_or_insert(paths, hashes, numbers, values, is_new.data());
  for (size_t i = 0; i < paths.size(); ++i) {
    if (is_new[i] != 0) {
      store(values[i], static_cast<uint32_t>(paths_.size()));
      paths_.push_back(numbers_.get_key(values[i]));
    }
    numbers[i] = load<uint32_t>(values[i]);
  }
  partition_count_ = paths_.size();
  if (paths_.size() > kMaxPartitions) {
    throw Error("there are more partitions than the limit of 1,000,000; partition by columns with fewer values");
  }
  return numbers;
}

void PartitionFiles::add(StringSpan rows, std::span<const uint32_t> partitions, Arena& arena, Task& task) {
  std::vector<Segment> segments = make_segments(rows, partitions, arena, task.worker);
  const auto is_large = [&](const Segment& segment) {
    return segment.size >= std::max(buffer_bytes_ / 8, kMinEfficientWriteBytes);
  };
  std::vector<FullBuffer> full;
  task.run_in_order(in_order_, [&] {
    file_sizes_.resize(partition_count_);
    for (Segment& segment : segments) {
      segment.offset = file_sizes_[segment.partition];
      file_sizes_[segment.partition] += segment.size;
      if (!is_large(segment)) buffer_segment(segment, full);
    }
  });
  Buffer joined;
  for (const Segment& segment : segments) {
    if (is_large(segment)) write({&segment, 1}, joined);
  }
  for (const FullBuffer& buffer : full) flush_buffer(buffer);
}

// A counting sort of the rows by partition.
std::vector<PartitionFiles::Segment> PartitionFiles::make_segments(StringSpan rows,
                                                                   std::span<const uint32_t> partitions, Arena& arena,
                                                                   size_t worker) {
  std::vector<uint32_t>& segment_numbers = segment_numbers_[worker];
  segment_numbers.resize(partition_count_);
  std::vector<Segment> segments;
  for (size_t row = 0; row < rows.size(); ++row) {
    uint32_t& number = segment_numbers[partitions[row]];
    if (number == 0) {
      segments.push_back({partitions[row], 0, 0, nullptr});
      number = segments.size();
    }
    segments[number - 1].size += rows[row].size() + 1;
  }
  for (Segment& segment : segments) segment.bytes = arena.allocate_for_copies(segment.size);
  for (size_t row = 0; row < rows.size(); ++row) {
    char*& end = segments[segment_numbers[partitions[row]] - 1].bytes;
    end = store(copy_padded(end, rows[row]), '\n');
  }
  for (Segment& segment : segments) {
    segment.bytes -= segment.size;
    segment_numbers[segment.partition] = 0;
  }
  return segments;
}

void PartitionFiles::buffer_segment(const Segment& segment, std::vector<FullBuffer>& full) {
  const size_t buffer = segment.partition % kBufferCount;
  Buffer& buffered = buffers_[buffer].segments;
  if (buffered.size() + kSegmentHeaderBytes + segment.size + kPadding > buffer_bytes_) {
    full.push_back({buffer, std::exchange(buffered, {})});
    buffered.reserve_tail(buffer_bytes_ - kPadding);
  }
  char* end =
      store(store(store(buffered.reserve_tail(kSegmentHeaderBytes + segment.size), segment.partition), segment.size),
            segment.offset);
  buffered.set_end(copy_padded(end, {segment.bytes, segment.size}));
}

// A buffer that many partitions share has only a few bytes for each, so it is set aside until there are more.
void PartitionFiles::flush_buffer(const FullBuffer& full) {
  if (partition_count_ / kBufferCount * kMinEfficientWriteBytes <= buffer_bytes_) return write_buffered(full.segments);
  SpillBlock block(full.segments);
  const std::lock_guard lock(mutex_);
  buffers_[full.buffer].spilled.push_back(std::move(block));
}

void PartitionFiles::finish() {
  run_ordered_tasks(threads_, std::min(kBufferCount, paths_.size()), [&](Task& task) {
    WriteBuffer& buffer = buffers_[task.index];
    Buffer buffered;
    for (const SpillBlock& block : buffer.spilled) {
      if (buffered.size() + block.size() > window_bytes_) {
        write_buffered(buffered);
        buffered.clear();
      }
      char* start = buffered.reserve_tail(block.size());
      block.read(0, block.size(), start);
      buffered.set_end(start + block.size());
    }
    if (buffered.empty()) return write_buffered(buffer.segments);
    buffered.append(buffer.segments.view());
    write_buffered(buffered);
  });
}

void PartitionFiles::write_buffered(const Buffer& buffered) {
  std::vector<Segment> segments;
  for (ByteReader reader(buffered.view()); !reader.done();) {
    Segment segment{reader.get<uint32_t>(), reader.get<uint32_t>(), reader.get<uint64_t>(), nullptr};
    segment.bytes = buffered.data() + (reader.take(segment.size).data() - buffered.data());
    segments.push_back(segment);
  }
  std::sort(segments.begin(), segments.end(), [](const Segment& a, const Segment& b) {
    return std::tie(a.partition, a.offset) < std::tie(b.partition, b.offset);
  });
  Buffer joined;
  for (auto first = segments.begin(), last = first; first != segments.end(); first = last) {
    last = std::find_if(first, segments.end(),
                        [&](const Segment& segment) { return segment.partition != first->partition; });
    write({first, last}, joined);
  }
}

// The segments are of one partition, in order. Neighbours in the file are joined into one write.
void PartitionFiles::write(std::span<const Segment> segments, Buffer& joined) {
  std::unique_lock lock(mutex_);
  const std::string directory = join_path(directory_, paths_[segments[0].partition]);
  lock.unlock();

  open_files_.acquire();
  const auto release = [](std::counting_semaphore<>* semaphore) { semaphore->release(); };
  const std::unique_ptr<std::counting_semaphore<>, decltype(release)> permit(&open_files_, release);
  File file = open_partition_file(directory, segments[0].offset == 0);
  for (size_t i = 0; i < segments.size(); ++i) {
    const Segment& segment = segments[i];
    const uint64_t end = segment.offset + segment.size;
    const bool continues = i + 1 < segments.size() && segments[i + 1].offset == end && joined.size() < kMaxWriteBytes;
    std::string_view bytes(segment.bytes, segment.size);
    if (continues || !joined.empty()) {
      joined.append(bytes);
      bytes = joined.view();
    }
    if (continues) continue;
    file.write_at(bytes, end - bytes.size());
    joined.clear();
  }
  file.close();
}

}  // namespace hiveless
