#include "execution/aggregate/streaming_distinct.hpp"

#include <algorithm>

#include "execution/batch_emitter.hpp"
#include "execution/key_encoder.hpp"
#include "storage/sharded_hash_table.hpp"
#include "storage/spilled_probe_input.hpp"

namespace hiveless {
namespace {

// Once the hash table is full, rows with keys that are not in it are spilled, and deduplicated partition by partition.
class StreamingDistinct : public StreamingOperator {
 public:
  StreamingDistinct(const DistinctNode& distinct, const OperatorSetup& setup)
      : StreamingOperator(setup.next),
        setup_(setup),
        key_encoder_(setup.get_input_columns(), distinct.keys, KeyFormat::text, get_input_separator(setup.node)),
        layout_(make_row_layout(setup.get_input_columns(), setup.required)),
        reservation_(setup.context.memory) {}

  bool requires_order() const override { return true; }
  size_t get_memory_bytes() const override { return seen_keys_ ? seen_keys_->bytes() : 0; }

  void start_input() override {
    if (!seen_keys_) {
      const size_t memory_bytes = reservation_.grow_to_available();
      seen_keys_ = std::make_unique<ShardedHashTable>(0, false, PartitionedSpill::get_usable_memory(memory_bytes),
                                                      setup_.get_thread_count());
      spilled_rows_ = std::make_unique<SpilledProbeInput>(memory_bytes, setup_.get_thread_count());
    }
    get_next().start_input();
  }

  void consume(Batch& batch, Selection rows, Task& task) override {
    Arena& arena = batch.arena();
    const StringSpan keys = key_encoder_.encode(batch, rows);
    if (!batch.lenient()) layout_.validate(batch, rows);
    batch.commit_rows();
    const Hashes hashes = hash_keys(keys, arena);
    const auto is_new = arena.allocate_zeroed(keys.size());
    const auto mark_new = [&](const ShardedHashTable::Added& added) {
      for (size_t i = 0; i < added.positions.size(); ++i) is_new[added.positions[i]] = added.is_new[i];
    };
    if (seen_keys_->add(&task, {keys, hashes}, arena, mark_new)) {
      spilled_rows_->add(task, {}, arena);
      return get_next().consume(batch, filter_by_mask(rows, is_new, arena), task);
    }
    std::ranges::transform(seen_keys_->find(keys, hashes, arena), is_new.begin(),
                           [](const char* value) { return value == nullptr; });
    Records records = filter_by_mask(Records{keys, hashes}, is_new, arena);
    records.payloads = layout_.encode(batch, filter_by_mask(rows, is_new, arena));
    spilled_rows_->add(task, records, arena);
    get_next().consume(batch, {}, task);
  }

  void finish_input() override {
    if (!spilled_rows_ || spilled_rows_->empty() || is_satisfied()) return;
    seen_keys_.reset();
    spilled_rows_->look_up(nullptr, [&](size_t /*worker*/, std::span<const SpillPartition> inputs,
                                        MatchWriter& matches) { return mark_first_occurrences(inputs[0], matches); });
    BatchEmitter emitter(setup_);
    const auto emit = [&](Task& task, StringSpan stored_rows, StringSpan /*matches*/, Arena& /*scratch*/) {
      emitter.emit_rows(layout_, stored_rows, task);
    };
    spilled_rows_->replay_rows(emit, emitter.start_run());
    emitter.add_warnings();
  }

 private:
  // Gives a key's first row one empty match, and its duplicates none. Returns false if the partition must be split.
  bool mark_first_occurrences(const SpillPartition& partition, MatchWriter& matches) const {
    const size_t memory_bytes =
        get_table_budget(PartitionedSpill::get_usable_memory(reservation_.get_bytes()), setup_.get_thread_count());
    HashTable seen(0);
    seen.reserve(partition.estimate_key_capacity(memory_bytes));
    return partition.read([&](const Records& records, Arena& scratch) {
      const size_t count = records.keys.size();
      const auto is_new = scratch.allocate_zeroed(count);
      seen.find_or_insert(records.keys, records.hashes, get_identity_selection(count),
                          scratch.allocate_array<char*>(count), is_new.data());
      for (const uint8_t is_first : is_new) {
        if (is_first != 0) matches.add(kEmptyText);
        matches.end_row();
      }
      return !partition.may_split() || seen.size() == 1 || seen.bytes() <= memory_bytes;
    });
  }

  const OperatorSetup setup_;
  KeyEncoder key_encoder_;
  RowLayout layout_;
  MemoryReservation reservation_;
  std::unique_ptr<ShardedHashTable> seen_keys_;
  std::unique_ptr<SpilledProbeInput> spilled_rows_;
};

}  // namespace

std::unique_ptr<Operator> make_streaming_distinct(const DistinctNode& distinct, const OperatorSetup& setup) {
  return std::make_unique<StreamingDistinct>(distinct, setup);
}

}  // namespace hiveless
