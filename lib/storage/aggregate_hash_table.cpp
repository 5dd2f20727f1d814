#include "storage/aggregate_hash_table.hpp"

#include <algorithm>

#include "common/check.hpp"
#include "storage/ordinal_order.hpp"

namespace hiveless {
namespace {

constexpr size_t kMaxLocalKeys = 40'000;
constexpr size_t kMinSampleKeys = 512;
constexpr size_t kSmallGroupBytes = 512;  // below this, a full table has too many keys rather than large states

// With so few keys and such large states, rows are clustered by key, which lets aggregates accumulate in registers.
constexpr size_t kMaxClusteredKeys = 8;
constexpr size_t kMinClusteredStateBytes = 120;

// Detects a key with about a quarter of the rows or more, from the fraction of equal adjacent hashes.
bool has_hot_key(Hashes hashes) {
  size_t repeat_count = 0;
  for (size_t i = 1; i < hashes.size(); ++i) repeat_count += hashes[i] == hashes[i - 1] ? 1 : 0;
  return repeat_count > hashes.size() / 16;
}

// A table value is the group's first ordinal, bitwise inverted so that zero means unset, followed by its state.
uint64_t& get_inverted_first_ordinal(char* state) { return *reinterpret_cast<uint64_t*>(state - sizeof(uint64_t)); }

// Replaces each table value by its state, whose first ordinal is updated from the row at the same index of `positions`.
std::span<char*> update_first_ordinals(std::span<char*> values, Selection positions,
                                       std::span<const uint64_t> ordinals) {
  for (size_t i = 0; i < values.size(); ++i) {
    // Without a branch, because new keys are unpredictable.
    uint64_t& inverted = get_inverted_first_ordinal(values[i] += sizeof(uint64_t));
    inverted = std::max(inverted, ~ordinals[positions[i]]);
  }
  return values;
}

}  // namespace

AggregateHashTable::AggregateHashTable(const GroupStateOperations& operations, size_t memory, size_t thread_count,
                                       size_t spare_bytes)
    : operations_(operations),
      memory_limit_bytes_(memory),
      spare_bytes_(spare_bytes),
      thread_count_(thread_count),
      shard_bits_(get_shard_bits(thread_count)),
      spilled_(memory + spare_bytes, thread_count) {
  HIVELESS_DEBUG_CHECK(operations.size() % 8 == 0);
  for (size_t worker = 0; worker < thread_count; ++worker)
    local_tables_.push_back(std::make_unique<LocalTable>(get_value_size()));
  for (size_t shard = 0; shard >> shard_bits_ == 0; ++shard)
    shared_tables_.push_back(std::make_unique<SharedTable>(get_value_size()));
}

std::span<char*> AggregateHashTable::find_states(HashTable& table, const Records& records, Selection positions,
                                                 Arena& scratch) {
  const auto values = scratch.allocate_array<char*>(positions.size());
  table.find_or_insert(records.keys, records.hashes, positions, values);
  return update_first_ordinals(values, positions, records.ordinals);
}

void AggregateHashTable::add(size_t worker, StringSpan keys, std::span<const uint64_t> ordinals, Arena& scratch,
                             const Update& update) {
  HIVELESS_DEBUG_CHECK(keys.empty() || keys.size() == ordinals.size());
  if (ordinals.empty()) return;
  LocalTable& local_table = *local_tables_[worker];
  if (local_table.is_abandoned && !keys.empty()) return add_rare_keys(worker, keys, ordinals, scratch, update);
  const HashTable& table = local_table.keys.get_table();
  bool should_abandon = false;
  if (local_table.is_sample && table.size() >= kMinSampleKeys && !keys.empty()) {
    should_abandon = add_frequent_keys(worker, keys, ordinals, scratch, update) < keys.size() / 2;
  } else {
    add_local(local_table.keys, keys, ordinals, scratch, update);
  }
  const bool is_full = local_table.keys.get_memory_bytes() > get_table_budget(memory_limit_bytes_ / 4, thread_count_);
  const bool has_many_keys =
      table.size() > kMaxLocalKeys || (is_full && table.bytes() < table.size() * kSmallGroupBytes);
  if (has_many_keys && std::exchange(local_table.is_sample, true)) should_abandon = true;
  if (has_many_keys || is_full || should_abandon) merge_into_shared_tables(worker);
  if (should_abandon && !std::exchange(local_table.is_abandoned, true)) ++abandoned_table_count_;
}

void AggregateHashTable::add_local(CachedHashTable& table, StringSpan keys, std::span<const uint64_t> ordinals,
                                   Arena& scratch, const Update& update) const {
  const bool is_global = keys.empty();
  if (is_global) keys = {&kEmptyText, 1};
  HashTable& groups = table.get_table();
  if (!is_global && groups.size() - 1 < kMaxClusteredKeys && operations_.size() >= kMinClusteredStateBytes) {
    const Records records{keys, hash_keys(keys, scratch), ordinals, {}};
    const HashGroups clusters(records.hashes, HashGroups::kMaxBits, scratch);
    for (size_t cluster = 0; cluster >> HashGroups::kMaxBits == 0; ++cluster) {
      const Selection positions = clusters[cluster];
      if (!positions.empty()) update(find_states(groups, records, positions, scratch), positions, groups.heap());
    }
    return;
  }
  std::span<char*> states = scratch.allocate_array<char*>(keys.size());
  table.find_or_insert(keys, states, scratch);
  const Selection positions = get_identity_selection(ordinals.size());
  update_first_ordinals(states, positions, ordinals);
  if (is_global) states = make_filled_array(positions.size(), states[0], scratch);
  update(states, positions, groups.heap());
}

// Adds no key to the local table. Returns the number of rows whose keys it had.
size_t AggregateHashTable::add_frequent_keys(size_t worker, StringSpan keys, std::span<const uint64_t> ordinals,
                                             Arena& scratch, const Update& update) {
  CachedHashTable& table = local_tables_[worker]->keys;
  const auto values = scratch.allocate_array<char*>(keys.size());
  const Selection missed = table.find_cached(keys, values, scratch);
  const auto rare_keys = scratch.allocate_array<std::string_view>(missed.size());
  const auto rare_ordinals = scratch.allocate_array<uint64_t>(missed.size());
  for (size_t i = 0; i < missed.size(); ++i) {
    rare_keys[i] = keys[missed[i]];
    rare_ordinals[i] = ordinals[missed[i]];
    values[missed[i]] = nullptr;
  }
  const auto found = scratch.allocate_array<uint32_t>(keys.size());
  size_t found_count = 0;
  for (uint32_t i = 0; i < keys.size(); ++i) {
    found[found_count] = i;
    values[found_count] = values[i];
    found_count += values[i] != nullptr ? 1 : 0;
  }
  if (found_count > 0) {
    const Selection positions = found.first(found_count);
    update(update_first_ordinals(values.first(found_count), positions, ordinals), positions, table.get_table().heap());
  }
  if (missed.empty()) return found_count;
  add_rare_keys(worker, rare_keys, rare_ordinals, scratch,
                [&](std::span<char* const> states, Selection rare_indices, Arena& heap) {
                  const auto positions = scratch.allocate_array<uint32_t>(rare_indices.size());
                  for (size_t i = 0; i < positions.size(); ++i) positions[i] = missed[rare_indices[i]];
                  update(states, positions, heap);
                });
  return found_count;
}

void AggregateHashTable::add_rare_keys(size_t worker, StringSpan keys, std::span<const uint64_t> ordinals,
                                       Arena& scratch, const Update& update) {
  const Records records{keys, hash_keys(keys, scratch), ordinals, {}};
  if (bypass_row_count_ > 0) return spill_without_table(worker, records, scratch, update);
  add_shared(worker, records, scratch, update);
}

size_t AggregateHashTable::get_shared_table_limit() const {
  const size_t unused = (memory_limit_bytes_ / 4 + spare_bytes_) / thread_count_ * abandoned_table_count_;
  return get_table_budget(PartitionedSpill::get_usable_memory(memory_limit_bytes_ / 4 * 3 + unused),
                          shared_tables_.size());
}

void AggregateHashTable::add_shared(size_t worker, const Records& records, Arena& scratch, const Update& update) {
  const HashGroups groups(records.hashes, shard_bits_, scratch);
  // Shards that another thread has locked are deferred to a second pass.
  uint64_t finished_shards = 0;
  for (const bool wait : {false, true}) {
    for (size_t step = 0; step < shared_tables_.size(); ++step) {
      const size_t shard = (step + worker * shared_tables_.size() / thread_count_) % shared_tables_.size();
      if ((finished_shards >> shard & 1) != 0 || groups[shard].empty()) continue;
      SharedTable& table = *shared_tables_[shard];
      std::unique_lock lock(table.mutex, std::try_to_lock);
      if (!lock && !wait) continue;
      if (!lock) lock.lock();
      update(find_states(table.keys, records, groups[shard], scratch), groups[shard], table.keys.heap());
      table.rows += groups[shard].size();
      // Sorting the groups by ordinal needs slightly more memory than dropping the buckets frees.
      if (table.keys.bytes() + table.keys.size() * sizeof(uint64_t) > get_shared_table_limit()) {
        if (table.keys.size() > table.rows / 8 * 7) bypass_row_count_ += static_cast<int64_t>(8 * table.rows);
        table.rows = 0;
        const size_t keys = table.keys.size();
        spill(worker, table.keys);
        table.keys.reserve(keys / 8 * 7);
      }
      finished_shards |= uint64_t{1} << shard;
    }
  }
}

AggregateHashTable::Groups AggregateHashTable::get_groups(const HashTable& table, std::span<char* const> values,
                                                          Arena& scratch) {
  const auto keys = scratch.allocate_array<std::string_view>(values.size());
  const auto first_ordinals = scratch.allocate_array<uint64_t>(values.size());
  const auto states = scratch.allocate_array<char*>(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    keys[i] = table.get_key(values[i]);
    states[i] = values[i] + sizeof(uint64_t);
    first_ordinals[i] = ~get_inverted_first_ordinal(states[i]);
  }
  return {keys, first_ordinals, states};
}

void AggregateHashTable::visit_groups(size_t worker, const HashTable& table, const Visit& visit) const {
  Arena scratch;
  table.for_each([&](std::span<char* const> values) {
    scratch.reset();
    visit(worker, get_groups(table, values, scratch), scratch);
  });
}

void AggregateHashTable::serialize_groups(const Groups& groups, Hashes hashes, Arena& scratch,
                                          const ConsumeRecords& consume_records) const {
  constexpr size_t kMaxSerializedBatchBytes = size_t{1} << 20;
  const auto ends = scratch.allocate_array<size_t>(groups.keys.size());
  const auto payloads = scratch.allocate_array<std::string_view>(groups.keys.size());
  Buffer serialized;
  for (size_t start = 0, count = 0; start < groups.keys.size(); start += count) {
    serialized.clear();
    serialized.reserve_tail(std::min(groups.keys.size() * operations_.size(), kMaxSerializedBatchBytes));
    for (count = 0; start + count < groups.keys.size() && serialized.size() < kMaxSerializedBatchBytes; ++count) {
      operations_.save(groups.states[start + count], serialized);
      ends[count] = serialized.size();
    }
    for (size_t i = 0, from = 0; i < count; from = ends[i++]) payloads[i] = {serialized.data() + from, ends[i] - from};
    consume_records({groups.keys.subspan(start, count), hashes.subspan(start, count),
                     groups.first_ordinals.subspan(start, count), payloads.first(count)},
                    scratch);
  }
}

void AggregateHashTable::drain_table(size_t worker, HashTable& table, const ConsumeRecords& consume_records) const {
  visit_groups(worker, table, [&](size_t, const Groups& groups, Arena& scratch) {
    serialize_groups(groups, hash_keys(groups.keys, scratch), scratch, consume_records);
  });
  table = HashTable(get_value_size());
}

// Spills one partial state per row, unless the batch has a hot key that makes pre-aggregation worthwhile.
void AggregateHashTable::spill_without_table(size_t worker, const Records& records, Arena& scratch,
                                             const Update& update) {
  const size_t count = records.keys.size();
  bypass_row_count_ -= static_cast<int64_t>(count);
  if (has_hot_key(records.hashes)) {
    HashTable merged(get_value_size());
    merged.reserve(count);
    update(find_states(merged, records, get_identity_selection(count), scratch), get_identity_selection(count),
           merged.heap());
    return spill(worker, merged);
  }
  auto* zeros = reinterpret_cast<char*>(scratch.allocate_zeroed(count * operations_.size()).data());
  const auto states = scratch.allocate_array<char*>(count);
  for (size_t i = 0; i < count; ++i) states[i] = zeros + i * operations_.size();
  update(states, get_identity_selection(count), scratch);
  serialize_groups({records.keys, records.ordinals, states}, records.hashes, scratch,
                   [&](const Records& serialized, Arena& arena) { spilled_.add(nullptr, serialized, arena); });
}

void AggregateHashTable::merge_into_shared_tables(size_t worker) {
  CachedHashTable local_table = std::exchange(local_tables_[worker]->keys, CachedHashTable(get_value_size()));
  drain_table(worker, local_table.get_table(), [&](const Records& serialized, Arena& scratch) {
    add_shared(worker, serialized, scratch, [&](std::span<char* const> states, Selection positions, Arena& heap) {
      for (size_t i = 0; i < states.size(); ++i) {
        ByteReader reader(serialized.payloads[positions[i]]);
        operations_.merge(states[i], reader, heap);
      }
    });
  });
}

void AggregateHashTable::spill(size_t worker, HashTable& table) {
  drain_table(worker, table,
              [&](const Records& serialized, Arena& arena) { spilled_.add(nullptr, serialized, arena); });
}

// Moves all groups to the shared tables or, if any table has spilled, to the partitions. Returns whether one has.
bool AggregateHashTable::consolidate_tables() {
  run_unordered_tasks(choose_thread_count(), local_tables_.size(),
                      [&](size_t, size_t worker) { merge_into_shared_tables(worker); });
  if (spilled_.empty()) return false;
  run_unordered_tasks(thread_count_, shared_tables_.size(),
                      [&](size_t worker, size_t shard) { spill(worker, shared_tables_[shard]->keys); });
  return true;
}

size_t AggregateHashTable::get_table_bytes() const {
  size_t bytes = 0;
  for (const auto& table : local_tables_) bytes += table->keys.get_memory_bytes();
  for (const auto& table : shared_tables_) bytes += table->keys.bytes();
  return bytes;
}

// Merging the local tables copies them, and sorting the groups needs one entry per group.
size_t AggregateHashTable::get_memory_bytes() const {
  return spilled_.empty() ? std::min(2 * get_table_bytes(), memory_limit_bytes_ + spare_bytes_)
                          : memory_limit_bytes_ + spare_bytes_;
}

// For small tables, starting threads costs more than it saves.
size_t AggregateHashTable::choose_thread_count() const {
  return get_table_bytes() < (size_t{256} << 10) ? 1 : thread_count_;
}

void AggregateHashTable::merge_further_passes(HashTable& table, const SpillPartition& partition) const {
  const auto needs_pass = [&](char* value) { return operations_.needs_another_pass(value + sizeof(uint64_t)); };
  std::vector<char*> unfinished;
  table.for_each(
      [&](std::span<char* const> values) { std::ranges::copy_if(values, std::back_inserter(unfinished), needs_pass); });
  for (; !unfinished.empty(); std::erase_if(unfinished, std::not_fn(needs_pass))) {
    partition.read([&](const Records& serialized, Arena& scratch) {
      const auto values = scratch.allocate_array<char*>(serialized.keys.size());
      HashTable::find({&table, 1}, 0, serialized.keys, serialized.hashes, values);
      for (size_t i = 0; i < values.size(); ++i) {
        if (std::ranges::find(unfinished, values[i]) == unfinished.end()) continue;
        ByteReader reader(serialized.payloads[i]);
        operations_.merge_in_pass(values[i] + sizeof(uint64_t), reader, table.heap());
      }
      return true;
    });
  }
}

void AggregateHashTable::finish_spilled(
    bool merge, const std::function<void(size_t, const HashTable&, const SpillPartition&)>& visit) {
  spilled_.for_each_partition([&](size_t worker, const SpillPartition& partition) {
    HashTable table(get_value_size());
    table.reserve(partition.estimate_key_capacity(get_table_budget(memory_limit_bytes_, thread_count_)));
    const bool fits = partition.read([&](const Records& serialized, Arena& scratch) {
      const Selection positions = get_identity_selection(serialized.keys.size());
      const auto states = find_states(table, serialized, positions, scratch);
      for (size_t i = 0; merge && i < states.size(); ++i) {
        ByteReader reader(serialized.payloads[i]);
        operations_.merge_in_pass(states[i], reader, table.heap());
      }
      // Repartitioning cannot shrink a single group.
      return !partition.may_split() || table.size() == 1 ||
             table.bytes() <= get_table_budget(memory_limit_bytes_, thread_count_);
    });
    if (fits && merge) merge_further_passes(table, partition);
    if (fits) visit(worker, table, partition);
    return fits;
  });
}

void AggregateHashTable::finish_in_memory(const Visit& visit) {
  run_unordered_tasks(choose_thread_count(), shared_tables_.size(), [&](size_t worker, size_t shard) {
    visit_groups(worker, shared_tables_[shard]->keys, visit);
    shared_tables_[shard].reset();
  });
}

void AggregateHashTable::finish(const Visit& visit) {
  if (consolidate_tables()) {
    finish_spilled(true, [&](size_t worker, const HashTable& table, const SpillPartition&) {
      visit_groups(worker, table, visit);
    });
  } else {
    finish_in_memory(visit);
  }
}

bool AggregateHashTable::finish_in_order(const std::function<void(Task&, const Groups&, Arena&)>& visit,
                                         OutputSink* sink) {
  if (consolidate_tables()) return false;
  std::vector<HashTable*> shards;
  for (const auto& table : shared_tables_) shards.push_back(&table->keys);
  visit_by_ordinal(
      shards, choose_thread_count(),
      [&](const char* value) {
        return operations_.get_output_ordinal(value + sizeof(uint64_t), ~load<uint64_t>(value));
      },
      [&](Task& task, std::span<char* const> values, Arena& scratch) {
        visit(task, get_groups(*shards[0], values, scratch), scratch);
      },
      sink);
  return true;
}

void AggregateHashTable::finish_unmerged(const std::function<void(size_t, uint64_t, ByteReader)>& visit) {
  if (!consolidate_tables()) {
    finish_in_memory([&](size_t worker, const Groups& groups, Arena&) {
      Buffer serialized;
      for (size_t i = 0; i < groups.states.size(); ++i) {
        serialized.clear();
        operations_.save(groups.states[i], serialized);
        visit(worker, groups.first_ordinals[i], ByteReader(serialized.view()));
      }
    });
    return;
  }
  finish_spilled(false, [&](size_t worker, const HashTable& table, const SpillPartition& partition) {
    partition.read([&](const Records& serialized, Arena& scratch) {
      const auto values = scratch.allocate_array<char*>(serialized.keys.size());
      HashTable::find({&table, 1}, 0, serialized.keys, serialized.hashes, values);
      for (size_t i = 0; i < values.size(); ++i) {
        visit(worker, ~get_inverted_first_ordinal(values[i] + sizeof(uint64_t)), ByteReader(serialized.payloads[i]));
      }
      return true;
    });
  });
}

}  // namespace hiveless
