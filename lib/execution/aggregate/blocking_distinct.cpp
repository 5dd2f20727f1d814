// Holds one row per key until the end of the input, which decides whether and with what count the row is emitted.
#include "common/check.hpp"
#include "execution/aggregate/group_emitter.hpp"
#include "execution/aggregate/streaming_distinct.hpp"
#include "execution/key_encoder.hpp"
#include "execution/operators/blocking_operator.hpp"
#include "execution/operators/operators.hpp"

namespace hiveless {
namespace {

struct DistinctState {
  uint64_t count;
  uint64_t ordinal;
  char* payload;  // null if it equals the key, as it usually does when the key is the whole row
  uint32_t size;
  uint32_t capacity;
};

DistinctState& get_distinct_state(char* state) { return *reinterpret_cast<DistinctState*>(state); }

class DistinctStateOperations : public GroupStateOperations {
 public:
  explicit DistinctStateOperations(bool keeps_last) : keeps_last_(keeps_last) {}

  void update(DistinctState& state, uint64_t count, uint64_t ordinal, std::optional<std::string_view> payload,
              Arena& heap) const {
    const bool replaces_row = state.count == 0 || (ordinal > state.ordinal) == keeps_last_;
    state.count += count;
    if (!replaces_row) return;
    state.ordinal = ordinal;
    if (!payload) {
      state.payload = nullptr;
      return;
    }
    if (state.payload == nullptr || payload->size() > state.capacity) {
      state.capacity = payload->size();
      state.payload = heap.allocate(state.capacity);
    }
    state.size = payload->copy(state.payload, payload->size());
  }

  size_t size() const override { return sizeof(DistinctState); }

  void save(const char* state, Buffer& output) const override {
    const auto distinct = load<DistinctState>(state);
    output.put(distinct.count);
    output.put(distinct.ordinal);
    output.put(distinct.payload != nullptr);
    if (distinct.payload != nullptr) output.append({distinct.payload, distinct.size});
  }

  void merge(char* state, ByteReader& saved, Arena& heap) const override {
    const auto count = saved.get<uint64_t>();
    const auto ordinal = saved.get<uint64_t>();
    const auto has_payload = saved.get<bool>();
    update(get_distinct_state(state), count, ordinal, has_payload ? std::optional(saved.rest()) : std::nullopt, heap);
  }

  uint64_t get_output_ordinal(const char* state, uint64_t /*first_ordinal*/) const override {
    return load<DistinctState>(state).ordinal;
  }

 private:
  bool keeps_last_;
};

class BlockingDistinct : public BlockingOperator {
 public:
  BlockingDistinct(const DistinctNode& distinct, const OperatorSetup& setup)
      : BlockingOperator(setup),
        distinct_(distinct),
        key_encoder_(setup.get_input_columns(), distinct.keys, KeyFormat::text, get_input_separator(setup.node)),
        layout_(make_row_layout(setup.get_input_columns(), setup.required)),
        operations_(distinct.kept_row == KeptRow::last) {}

  void consume(Batch& batch, Selection rows, Task& task) override {
    const StringSpan keys = key_encoder_.encode(batch, rows);
    const StringSpan payloads = layout_.encode(batch, rows);
    batch.commit_rows();
    const auto ordinals = ordinals_.generate(rows.size(), task, batch.arena());
    const auto update = [&](std::span<char* const> states, Selection indices, Arena& heap) {
      for (size_t i = 0; i < states.size(); ++i) {
        const std::string_view key = keys[indices[i]];
        const std::string_view payload = payloads[indices[i]];
        const bool equals_key =
            payload.data() == key.data() ? payload.size() == key.size() : equal_padded(payload, key);
        operations_.update(get_distinct_state(states[i]), 1, ordinals[indices[i]],
                           equals_key ? std::nullopt : std::optional(payload), heap);
      }
    };
    table_->add(task.worker, keys, ordinals, batch.arena(), update);
  }

  size_t get_memory_bytes() const override { return table_ ? table_->get_memory_bytes() : 0; }

 private:
  void create_state(size_t memory_bytes) override {
    sort_bytes_ = get_group_sort_bytes(memory_bytes);
    table_ = std::make_unique<AggregateHashTable>(operations_, memory_bytes - sort_bytes_, setup_.get_thread_count(),
                                                  sort_bytes_);
  }

  void emit_result() override {
    emit_groups(*table_, std::bind_front(&BlockingDistinct::build_rows, this), emitter_,
                make_row_layout(setup_.node.columns, setup_.required), sort_bytes_, setup_.get_thread_count());
    emitter_.add_warnings();
  }

  GroupRows build_rows(size_t worker, const AggregateHashTable::Groups& groups, Arena& scratch) {
    const auto payloads = scratch.allocate_array<std::string_view>(groups.states.size());
    const auto ordinals = scratch.allocate_array<uint64_t>(groups.states.size());
    Vector counts = allocate_vector(kBigintType, PhysicalType::decimal64, groups.states.size(), scratch);
    size_t kept_count = 0;
    for (size_t i = 0; i < groups.states.size(); ++i) {
      const DistinctState& state = get_distinct_state(groups.states[i]);
      if (distinct_.kept_row == (state.count == 1 ? KeptRow::repeated : KeptRow::unique)) continue;
      payloads[kept_count] = state.payload == nullptr ? groups.keys[i] : std::string_view(state.payload, state.size);
      counts.integers()[kept_count] = static_cast<int64_t>(state.count);
      ordinals[kept_count++] = state.ordinal;
    }
    counts.size = kept_count;
    RowBatch& batch = emitter_.begin_row_batch(worker);
    batch.set_rows(layout_, payloads.first(kept_count), std::vector(distinct_.appends_count ? 1 : 0, counts));
    return {batch, ordinals.first(kept_count)};
  }

  const DistinctNode& distinct_;
  KeyEncoder key_encoder_;
  RowLayout layout_;
  DistinctStateOperations operations_;
  size_t sort_bytes_ = 0;
  std::unique_ptr<AggregateHashTable> table_;
};

}  // namespace

std::unique_ptr<Operator> make_operator(const DistinctNode& distinct, const OperatorSetup& setup) {
  HIVELESS_CHECK(!distinct.keys.empty());
  if (distinct.kept_row == KeptRow::first && !distinct.appends_count) return make_streaming_distinct(distinct, setup);
  return std::make_unique<BlockingDistinct>(distinct, setup);
}

}  // namespace hiveless
