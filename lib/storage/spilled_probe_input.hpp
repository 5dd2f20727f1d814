// The probe side of a Grace hash join that preserves input order.
#pragma once

#include <functional>
#include <vector>

#include "storage/match_stream.hpp"
#include "storage/partitioned_spill.hpp"

namespace hiveless {

// Spills probe rows in input order and hash-partitions only their keys. Each partition writes its matches in probe
// order, so replay_rows() restores input order by reading the next entry of the row's partition, without a sort.
class SpilledProbeInput {
 public:
  SpilledProbeInput(size_t memory, size_t thread_count)
      : thread_count_(thread_count), keys_(memory, thread_count), repartitioner_(thread_count) {}

  // `rows.payloads` are the probe rows. Every task of the run must call this.
  void add(Task& task, const Records& rows, Arena& scratch);
  bool empty() const { return row_blocks_.empty(); }

  // Receives a partition of the probe keys, followed by the same partition of `build_input` if that is not null. It
  // must call MatchWriter::end_row() once per key, or return false as Repartitioner permits.
  using LookUp = std::function<bool(size_t worker, std::span<const SpillPartition> partitions, MatchWriter&)>;
  void look_up(PartitionedSpill* build_input, const LookUp& work);

  // Visits each row with each of its matches, in input order and in batches.
  using Visit = std::function<void(Task&, StringSpan rows, StringSpan matches, Arena& scratch)>;
  void replay_rows(const Visit& visit, OutputSink* sink);

 private:
  class Replayer;

  MatchReader find_matches(size_t worker, std::span<const SpillPartition> partitions, const LookUp& work);

  size_t thread_count_;
  PartitionedSpill keys_;
  Repartitioner repartitioner_;
  OrderedSection append_section_;
  std::vector<SpillBlock> row_blocks_;  // one per task; each row follows its partition index and its size
  std::vector<MatchReader> matches_;
};

}  // namespace hiveless
