#include "storage/partitioned_spill.hpp"

namespace hiveless {

PartitionedSpill::PartitionedSpill(size_t memory, size_t thread_count)
    : thread_count_(thread_count),
      streams_(make_spill_streams(SpillPartition::kFirstCount, get_spill_block_bytes(memory))),
      shards_(size_t{1} << get_shard_bits(thread_count)) {
  SpillManager::get_instance().expect(memory / 2);
}

void PartitionedSpill::add(Task* task, const Records& records, Arena& scratch) {
  if (!records.keys.empty() && !has_records_) has_records_ = true;
  const HashGroups groups(records.hashes, get_shard_bits(thread_count_), scratch);
  for (size_t shard = 0; shard < shards_.size(); ++shard) {
    const auto step = [&] {
      if (groups[shard].empty()) return;
      const std::lock_guard lock(shards_[shard].mutex);
      RecordSpillStream::scatter(records, groups[shard], SpillPartition::kFirstBits, streams_);
    };
    run_in_order_if_task(task, shards_[shard].section, step);
  }
}

void PartitionedSpill::finish_writing() {
  if (has_records_)
    run_unordered_tasks(thread_count_, SpillPartition::kFirstCount,
                        [&](size_t, size_t index) { streams_[index].finish(); });
}

void PartitionedSpill::consume(const std::vector<PartitionedSpill*>& inputs, const Visit& visit) {
  for (PartitionedSpill* input : inputs) input->finish_writing();
  release_idle_blocks();
  run_unordered_tasks(inputs[0]->thread_count_, SpillPartition::kFirstCount, [&](size_t worker, size_t index) {
    std::vector<SpillPartition> partitions;
    partitions.reserve(inputs.size());
    for (const PartitionedSpill* input : inputs) partitions.emplace_back(input->streams_[index]);
    visit(worker, index, partitions);
    for (PartitionedSpill* input : inputs) input->streams_[index] = RecordSpillStream(0);
  });
}

void PartitionedSpill::for_each_partition(const std::function<bool(size_t, const SpillPartition&)>& work) {
  Repartitioner repartitioner(thread_count_);
  const Visit process_recursively = [&](size_t worker, size_t index, std::span<const SpillPartition> partitions) {
    const auto split = repartitioner.process_or_split(partitions, [&] { return work(worker, partitions[0]); });
    for (size_t i = 0; split && i < split->size(); ++i) process_recursively(worker, index, (*split)[i]);
  };
  consume({this}, process_recursively);
}

}  // namespace hiveless
