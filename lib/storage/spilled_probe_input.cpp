#include "storage/spilled_probe_input.hpp"

namespace hiveless {

void SpilledProbeInput::add(Task& task, const Records& rows, Arena& scratch) {
  size_t max_bytes = 0;
  for (const std::string_view row : rows.payloads) max_bytes += 1 + kMaxSizeBytes + row.size();
  Buffer text;
  char* end = text.reserve_tail(max_bytes);
  for (size_t i = 0; i < rows.payloads.size(); ++i) {
    end = store<uint8_t>(end, SpillPartition::kFirstBits.of(rows.hashes[i]));
    end = copy_padded(store_size(end, rows.payloads[i].size()), rows.payloads[i]);
  }
  text.set_end(end);
  SpillBlock row_block(text);
  keys_.add(&task, {rows.keys, rows.hashes}, scratch);
  task.run_in_order(append_section_, [&] {
    if (row_block.size() > 0) row_blocks_.push_back(std::move(row_block));
  });
}

// After a split, the matches of the child partitions are interleaved back into key order.
MatchReader SpilledProbeInput::find_matches(size_t worker, std::span<const SpillPartition> partitions,
                                            const LookUp& work) {
  MatchWriter matches(partitions[0].block_bytes());
  const auto split = repartitioner_.process_or_split(partitions, [&] { return work(worker, partitions, matches); });
  if (!split) return MatchReader(std::move(matches));
  matches = MatchWriter(partitions[0].block_bytes());
  std::vector<MatchReader> child_readers;
  for (size_t i = 0; i < split->size(); ++i) child_readers.push_back(find_matches(worker, (*split)[i], work));
  partitions[0].read([&](const Records& keys, Arena&) {
    for (const uint64_t hash : keys.hashes) {
      MatchReader& reader = child_readers[split->bits().of(hash)];
      while (const auto match = reader.next()) matches.add(*match);
      matches.end_row();
    }
    return true;
  });
  return MatchReader(std::move(matches));
}

void SpilledProbeInput::look_up(PartitionedSpill* build_input, const LookUp& work) {
  std::vector<PartitionedSpill*> inputs{&keys_};
  if (build_input != nullptr) inputs.push_back(build_input);
  matches_.resize(SpillPartition::kFirstCount);
  PartitionedSpill::consume(inputs, [&](size_t worker, size_t index, std::span<const SpillPartition> partitions) {
    matches_[index] = find_matches(worker, partitions, work);
  });
}

// Collects one thread's (row, match) pairs. They are visited in bounded batches, since one row may have millions of
// matches.
class alignas(64) SpilledProbeInput::Replayer {
 public:
  void replay_block(const SpillBlock& row_block, std::span<MatchReader> partitions, OrderedSection& section,
                    const Visit& visit, Task& task) {
    const auto flush = [&](bool has_more_batches) {
      task.has_more_batches = has_more_batches;
      visit(task, rows_, matches_, scratch_);
      task.has_more_batches = false;
      rows_.clear();
      matches_.clear();
      scratch_.reset();
    };
    row_block.read(text_);
    task.run_in_order(section, [&] {
      size_t bytes = 0;
      for (const char* next = text_.data(); next != text_.view().end();) {
        MatchReader& reader = partitions[load<uint8_t>(next++)];
        const size_t size = take_size(next);
        const std::string_view row = take_bytes(next, size);
        while (const auto match = reader.next()) {
          char* copy = scratch_.allocate(match->size());  // copy_padded may overwrite the padding
          rows_.push_back(row);
          matches_.push_back(match->data() == nullptr ? *match : std::string_view(copy, copy_padded(copy, *match)));
          bytes += row.size() + match->size() + kBytesPerPair;
          if (bytes < kMaxBytes) continue;
          flush(true);
          bytes = 0;
        }
      }
    });
    flush(false);
  }

 private:
  static constexpr size_t kBytesPerPair = 2 * sizeof(std::string_view);
  static constexpr size_t kMaxBytes = size_t{2} << 20;

  Buffer text_;
  std::vector<std::string_view> rows_;
  std::vector<std::string_view> matches_;
  Arena scratch_;
};

void SpilledProbeInput::replay_rows(const Visit& visit, OutputSink* sink) {
  constexpr size_t kPrefetchBlockCount = 8;
  release_idle_blocks();
  std::vector<Replayer> workers(thread_count_);
  OrderedSection section;
  const auto replay_block = [&](Task& task) {
    if (task.index + kPrefetchBlockCount < row_blocks_.size()) row_blocks_[task.index + kPrefetchBlockCount].prefetch();
    workers[task.worker].replay_block(row_blocks_[task.index], matches_, section, visit, task);
  };
  run_ordered_tasks(thread_count_, row_blocks_.size(), replay_block, sink);
}

}  // namespace hiveless
