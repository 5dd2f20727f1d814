#include "storage/spill_partition.hpp"

#include <algorithm>
#include <bit>

#include "common/check.hpp"
#include "storage/hash_table.hpp"

namespace hiveless {
namespace {

// Returns the number of hash bits that splits `count` records into partitions of slightly fewer than `max_count`.
int compute_split_bits(size_t count, size_t max_count) {
  return static_cast<int>(std::bit_width((count + count / 16) / std::max<size_t>(max_count, 1)));
}

}  // namespace

bool SpillPartition::read(const RecordSpillStream::Visit& visit) const {
  const size_t visited_count = stream_->read([&](const Records& records, Arena& scratch) {
    if (slice_bits_.count == 0) return visit(records, scratch);
    const auto is_in_slice = scratch.allocate_array<uint8_t>(records.keys.size());
    std::ranges::transform(records.hashes, is_in_slice.begin(),
                           [&](uint64_t hash) { return slice_bits_.of(hash) == slice_; });
    const Records slice = filter_by_mask(records, is_in_slice, scratch);
    return slice.keys.empty() || visit(slice, scratch);
  });
  const bool is_complete = visited_count == stream_->count();
  fraction_read_ = is_complete ? 1 : static_cast<double>(visited_count) / static_cast<double>(stream_->count());
  return is_complete;
}

Split::Split(std::span<const SpillPartition> partitions, int bits, size_t thread_count)
    : partitions_(partitions), bits_{partitions[0].slice_bits_.end(), bits} {
  if (!can_use_slices(partitions[0], bits)) {
    // A partition that is still too large after a split has a skewed key, which few bits would not isolate.
    bits_.count = bits_.skipped > SpillPartition::kFirstBits.count ? 8 : std::clamp(bits + 2, 5, 8);
  }
  bits_.count = std::min(bits_.count, SpillPartition::kMaxBits - bits_.skipped);
  if (can_use_slices(partitions[0], bits_.count)) return;
  const size_t block_bytes = partitions[0].block_bytes();
  const size_t buffer_bytes = std::bit_floor(block_bytes * SpillPartition::kFirstCount / 2 / thread_count / size());
  for (const SpillPartition& partition : partitions) {
    auto& streams = child_streams_.emplace_back(
        make_spill_streams(size(), std::clamp(buffer_bytes, SpillManager::kPageBytes, block_bytes)));
    partition.read([&](const Records& records, Arena&) {
      RecordSpillStream::scatter(records, get_identity_selection(records.keys.size()), bits_, streams);
      return true;
    });
    for (RecordSpillStream& stream : streams) stream.finish();
  }
}

std::vector<SpillPartition> Split::operator[](size_t index) const {
  std::vector<SpillPartition> children;
  for (size_t input = 0; input < partitions_.size(); ++input) {
    const SpillPartition& parent = partitions_[input];
    const HashBits slice_bits{parent.slice_bits_.skipped, parent.slice_bits_.count + bits_.count};
    children.push_back(child_streams_.empty()
                           ? SpillPartition(*parent.stream_, slice_bits, parent.slice_ << bits_.count | index)
                           : SpillPartition(child_streams_[input][index], {bits_.end(), 0}));
  }
  return children;
}

std::optional<Split> Repartitioner::process_or_split(std::span<const SpillPartition> partitions,
                                                     const std::function<bool()>& work) {
  size_t count = 0;
  for (const SpillPartition& partition : partitions) count += partition.count();
  const int estimated_bits = compute_split_bits(count, max_fitting_count_);
  if (estimated_bits > 0 && partitions[0].may_split() && Split::can_use_slices(partitions[0], estimated_bits))
    return Split(partitions, estimated_bits, thread_count_);
  if (work()) return {};
  HIVELESS_DEBUG_CHECK(partitions[0].may_split());
  const double fraction_read =
      std::ranges::min_element(partitions, {}, &SpillPartition::fraction_read_)->fraction_read_;
  const auto fitting_count = static_cast<size_t>(fraction_read * static_cast<double>(count));
  max_fitting_count_ = fitting_count;
  return Split(partitions, std::max(compute_split_bits(count, fitting_count), 1), thread_count_);
}

}  // namespace hiveless
