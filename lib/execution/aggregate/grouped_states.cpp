#include "execution/aggregate/grouped_states.hpp"

#include <algorithm>

namespace hiveless {
namespace {

// A key of the distinct table is the group's key, the value, the size of the group's key, and the aggregate's index.
constexpr size_t kDistinctTrailerSize = sizeof(uint32_t) + sizeof(uint16_t);

std::vector<size_t> compute_state_offsets(std::span<const CompiledAggregate> aggregates) {
  if (aggregates.size() > UINT16_MAX) throw UsageError("there are more aggregates than the limit of 65,535");
  std::vector<size_t> offsets{0};
  for (const CompiledAggregate& aggregate : aggregates) {
    offsets.push_back(offsets.back() + aggregate.function->get_state_size());
  }
  return offsets;
}

void skip_update(std::span<char* const> /*states*/, Selection /*indices*/, Arena& /*heap*/) {}

}  // namespace

GroupedStates::GroupedStates(std::span<const CompiledAggregate> aggregates, bool has_keys, Output output,
                             size_t memory_bytes, size_t spare_bytes, size_t thread_count)
    : aggregates_(aggregates),
      output_(output),
      offsets_(compute_state_offsets(aggregates)),
      table_count_(std::ranges::any_of(aggregates, &CompiledAggregate::is_distinct) ? 2 : 1),
      table_(*this, memory_bytes / table_count_, thread_count, spare_bytes / table_count_),
      distinct_table_(empty_state_, memory_bytes / 2, thread_count, spare_bytes / 2) {
  if (has_keys) return;
  // The single group exists even if there are no rows.
  Arena scratch;
  table_.add(0, {}, std::array<uint64_t, 1>{0}, scratch, skip_update);
}

void GroupedStates::add_rows(size_t worker, StringSpan keys, std::span<const uint64_t> ordinals,
                             std::span<const Vector> inputs, Arena& scratch) {
  const auto update = [&](std::span<char* const> states, Selection indices, Arena& heap) {
    for (size_t i = 0; i < aggregates_.size(); ++i) {
      if (aggregates_[i].is_distinct) continue;
      aggregates_[i].function->update({states, offsets_[i]}, indices, inputs[i], ordinals, heap);
    }
  };
  const bool has_only_distinct =
      !aggregates_.empty() && std::ranges::all_of(aggregates_, &CompiledAggregate::is_distinct);
  if (output_ != Output::results || !has_only_distinct) {
    table_.add(worker, keys, ordinals, scratch, update);
  } else if (!keys.empty()) {
    // The groups of the other rows are created from their distinct values, at the end.
    const auto is_null = scratch.allocate_array<uint8_t>(keys.size());
    std::ranges::transform(inputs[0].text, is_null.begin(), is_null_text);
    table_.add(worker, filter_by_mask(keys, is_null, scratch), filter_by_mask(ordinals, is_null, scratch), scratch,
               skip_update);
  }
  for (size_t i = 0; i < aggregates_.size(); ++i) {
    if (aggregates_[i].is_distinct) add_distinct_values(worker, {i, keys, ordinals, inputs[i].text}, scratch);
  }
}

void GroupedStates::add_serialized_states(size_t worker, StringSpan keys, std::span<const uint64_t> ordinals,
                                          StringSpan states, Arena& scratch) {
  table_.add(worker, keys, ordinals, scratch, [&](std::span<char* const> targets, Selection indices, Arena& heap) {
    for (size_t i = 0; i < targets.size(); ++i) {
      ByteReader reader(states[indices[i]]);
      merge_at(targets[i], reader, ordinals[indices[i]], heap);
    }
  });
}

void GroupedStates::add_distinct_values(size_t worker, const DistinctValues& distinct, Arena& scratch) {
  const size_t row_count = distinct.values.size();
  size_t total_size = row_count * kDistinctTrailerSize;
  for (const StringSpan texts : {distinct.keys, distinct.values}) {
    for (const std::string_view text : texts) total_size += text.size();
  }
  char* end = scratch.allocate_for_copies(total_size);
  const auto keys = scratch.allocate_array<std::string_view>(row_count);
  const auto ordinals = scratch.allocate_array<uint64_t>(row_count);
  size_t count = 0;
  for (size_t i = 0; i < row_count; ++i) {
    if (is_null_text(distinct.values[i])) continue;
    const std::string_view group = distinct.keys.empty() ? kEmptyText : distinct.keys[i];
    char* start = end;
    end = copy_padded(copy_padded(end, group), distinct.values[i]);
    end = store(store(end, static_cast<uint32_t>(group.size())), static_cast<uint16_t>(distinct.aggregate_index));
    keys[count] = {start, end};
    ordinals[count++] = distinct.ordinals[i];
  }
  distinct_table_.add(worker, keys.first(count), ordinals.first(count), scratch, skip_update);
}

void GroupedStates::finish_distinct_values(const DistinctVisitor& visit) {
  distinct_table_.finish([&](size_t worker, const AggregateHashTable::Groups& entries, Arena& scratch) {
    const auto keys = scratch.allocate_array<std::string_view>(entries.keys.size());
    const auto ordinals = scratch.allocate_array<uint64_t>(entries.keys.size());
    const auto values = scratch.allocate_array<std::string_view>(entries.keys.size());
    for (size_t index = 0; index < aggregates_.size(); ++index) {
      size_t count = 0;
      for (size_t i = 0; aggregates_[index].is_distinct && i < entries.keys.size(); ++i) {
        const char* trailer = entries.keys[i].end() - kDistinctTrailerSize;
        if (load<uint16_t>(trailer + sizeof(uint32_t)) != index) continue;
        keys[count] = {entries.keys[i].data(), load<uint32_t>(trailer)};
        values[count] = {keys[count].end(), trailer};
        ordinals[count++] = entries.first_ordinals[i];
      }
      if (count > 0) visit(worker, {index, keys.first(count), ordinals.first(count), values.first(count)}, scratch);
    }
  });
}

void GroupedStates::apply_distinct_values() {
  finish_distinct_values([&](size_t worker, const DistinctValues& distinct, Arena& scratch) {
    const CompiledAggregate& aggregate = aggregates_[distinct.aggregate_index];
    const Vector input = aggregate.function->from_distinct(distinct.values, aggregate.arguments[0]->type, scratch);
    const auto update = [&](std::span<char* const> states, Selection indices, Arena& heap) {
      aggregate.function->update({states, offsets_[distinct.aggregate_index]}, indices, input, distinct.ordinals, heap);
    };
    table_.add(worker, distinct.keys, distinct.ordinals, scratch, update);
  });
}

// Each distinct value may yet create a group.
size_t GroupedStates::get_memory_bytes() const {
  return table_.get_memory_bytes() + (table_count_ == 1 ? 0 : 2 * distinct_table_.get_memory_bytes());
}

std::vector<Vector> GroupedStates::finalize_states(std::span<char* const> states, Arena& arena) const {
  std::vector<Vector> results;
  for (size_t i = 0; i < aggregates_.size(); ++i) {
    results.push_back(aggregates_[i].function->finish({states, offsets_[i]}, arena));
  }
  return results;
}

void GroupedStates::save(const char* state, Buffer& output) const {
  for (size_t i = 0; i < aggregates_.size(); ++i) aggregates_[i].function->save(state + offsets_[i], output);
}

void GroupedStates::merge_in_pass(char* state, ByteReader& saved, Arena& heap) const {
  if (output_ == Output::serialized_states) return merge(state, saved, heap);
  for (size_t i = 0; i < aggregates_.size(); ++i) {
    aggregates_[i].function->merge_in_pass(state + offsets_[i], saved, heap);
  }
}

bool GroupedStates::needs_another_pass(char* state) const {
  bool is_needed = false;
  for (size_t i = 0; i < aggregates_.size(); ++i) {
    is_needed |= aggregates_[i].function->needs_another_pass(state + offsets_[i]);
  }
  for (size_t i = 0; is_needed && i < aggregates_.size(); ++i) aggregates_[i].function->begin_pass(state + offsets_[i]);
  return is_needed;
}

void GroupedStates::merge_at(char* state, ByteReader& saved, std::optional<uint64_t> ordinal, Arena& heap) const {
  for (size_t i = 0; i < aggregates_.size(); ++i) {
    aggregates_[i].function->merge(state + offsets_[i], saved, ordinal, heap);
  }
}

}  // namespace hiveless
