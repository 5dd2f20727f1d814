// Spilled hash partitions, and their recursive repartitioning when they exceed the memory limit.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <optional>
#include <vector>

#include "storage/record_spill_stream.hpp"

namespace hiveless {

// The records of a spill stream whose hashes share a prefix. A slice is a partition that filters its parent's stream.
class SpillPartition {
 public:
  // The hash bits of the first partitioning level.
  static constexpr HashBits kFirstBits{0, 8};
  static constexpr size_t kFirstCount = size_t{1} << kFirstBits.count;

  // A partition of the first level.
  explicit SpillPartition(const RecordSpillStream& stream) : SpillPartition(stream, {kFirstBits.end(), 0}) {}

  // An estimate for a slice.
  size_t count() const { return stream_->count() >> slice_bits_.count; }
  // Returns the key count to reserve in a hash table of `memory` bytes, capped so that its buckets use a small
  // fraction.
  size_t estimate_key_capacity(size_t memory) const { return std::min(count(), memory / 128); }
  size_t block_bytes() const { return stream_->block_bytes(); }
  // Whether unused hash bits remain for repartitioning.
  bool may_split() const { return slice_bits_.end() < kMaxBits; }

  // Visits the records in batches, in insertion order, until `visit` returns false. Returns whether all were visited.
  bool read(const RecordSpillStream::Visit& visit) const;

 private:
  friend class Split;
  friend class Repartitioner;
  static constexpr int kMaxBits = 32;  // the low bits select the hash table bucket

  SpillPartition(const RecordSpillStream& stream, HashBits slice_bits, size_t slice = 0)
      : stream_(&stream), slice_bits_(slice_bits), slice_(slice) {}

  const RecordSpillStream* stream_;
  HashBits slice_bits_;
  size_t slice_;
  mutable double fraction_read_ = 1;  // by the last read()
};

// The child partitions of the partitions with equal index of several inputs.
class Split {
 public:
  HashBits bits() const { return bits_; }
  size_t size() const { return size_t{1} << bits_.count; }
  std::vector<SpillPartition> operator[](size_t index) const;

 private:
  friend class Repartitioner;
  // A partition of up to four times the limit is reread once per slice, which is faster than rewriting it.
  Split(std::span<const SpillPartition> partitions, int bits, size_t thread_count);
  static bool can_use_slices(const SpillPartition& partition, int bits) {
    return partition.slice_bits_.count + bits <= 2;
  }

  std::span<const SpillPartition> partitions_;
  HashBits bits_;
  std::vector<std::vector<RecordSpillStream>> child_streams_;  // per input; empty for slices
};

// Estimates, across threads, how many records fit in memory, and splits larger partitions.
class Repartitioner {
 public:
  explicit Repartitioner(size_t thread_count) : thread_count_(thread_count) {}

  // Runs `work` and returns nullopt, or returns a Split to process instead. If may_split() is true, `work` may abort a
  // read and return false, provided that it has had no side effects.
  std::optional<Split> process_or_split(std::span<const SpillPartition> partitions, const std::function<bool()>& work);

 private:
  size_t thread_count_;
  std::atomic<size_t> max_fitting_count_ = SIZE_MAX;  // only a hint
};

}  // namespace hiveless
