// The states of a list of aggregates, for every group.
#pragma once

#include "expression/expression_compiler.hpp"
#include "storage/aggregate_hash_table.hpp"

namespace hiveless {

// The values of DISTINCT aggregates are keys in a second hash table, so they spill like any others, even if one group
// has most of them. At the end each is added once to its group's state.
class GroupedStates : private GroupStateOperations {
 public:
  enum class Output : uint8_t { results, serialized_states };

  struct DistinctValues {
    size_t aggregate_index;
    StringSpan keys;
    std::span<const uint64_t> ordinals;
    StringSpan values;  // kNullText is skipped
  };
  using DistinctVisitor = std::function<void(size_t worker, const DistinctValues&, Arena& scratch)>;

  // `aggregates` must outlive this. The tables may also use `spare_bytes`, which the caller needs only if they spill.
  GroupedStates(std::span<const CompiledAggregate> aggregates, bool has_keys, Output output, size_t memory_bytes,
                size_t spare_bytes, size_t thread_count);

  // Any worker may call these while others do. `keys` is empty if the aggregation has none.
  // `inputs` has, for each aggregate, the result of Aggregate::prepare() or the distinct values as text.
  void add_rows(size_t worker, StringSpan keys, std::span<const uint64_t> ordinals, std::span<const Vector> inputs,
                Arena& scratch);
  void add_serialized_states(size_t worker, StringSpan keys, std::span<const uint64_t> ordinals, StringSpan states,
                             Arena& scratch);
  void add_distinct_values(size_t worker, const DistinctValues& distinct, Arena& scratch);

  // Exactly one of these is called before the table is finished: the first for serialized states, the second for
  // results.
  void finish_distinct_values(const DistinctVisitor& visit);
  void apply_distinct_values();

  AggregateHashTable& get_table() { return table_; }
  size_t get_memory_bytes() const;
  void serialize_states(const char* states, Buffer& output) const { save(states, output); }
  // Returns one vector per aggregate.
  std::vector<Vector> finalize_states(std::span<char* const> states, Arena& arena) const;

 private:
  struct EmptyState : GroupStateOperations {
    size_t size() const override { return 0; }
    void save(const char* /*state*/, Buffer& /*output*/) const override {}
    void merge(char* /*state*/, ByteReader& /*saved*/, Arena& /*heap*/) const override {}
  };

  size_t size() const override { return offsets_.back(); }
  void save(const char* state, Buffer& output) const override;
  void merge(char* state, ByteReader& saved, Arena& heap) const override { merge_at(state, saved, {}, heap); }
  void merge_in_pass(char* state, ByteReader& saved, Arena& heap) const override;
  bool needs_another_pass(char* state) const override;
  void merge_at(char* state, ByteReader& saved, std::optional<uint64_t> ordinal, Arena& heap) const;

  std::span<const CompiledAggregate> aggregates_;
  Output output_;
  std::vector<size_t> offsets_;  // of each aggregate's state, and then their end
  size_t table_count_;           // 2 if the distinct table is used
  EmptyState empty_state_;
  AggregateHashTable table_;
  AggregateHashTable distinct_table_;
};

}  // namespace hiveless
