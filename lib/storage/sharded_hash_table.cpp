#include "storage/sharded_hash_table.hpp"

#include <algorithm>

namespace hiveless {

ShardedHashTable::ShardedHashTable(size_t value_size, bool has_inline_payloads, size_t memory, size_t thread_count)
    : shard_bits_(get_shard_bits(thread_count)),
      memory_limit_bytes_(std::min(memory, get_table_budget(memory, 1))),
      sections_(size_t{1} << shard_bits_) {
  for (size_t shard = 0; shard < sections_.size(); ++shard) shards_.emplace_back(value_size, has_inline_payloads);
}

void ShardedHashTable::add_to_shard(HashTable& table, const Keys& keys, Selection positions, Arena& scratch,
                                    const Visit& visit) {
  if (positions.empty()) return;
  const size_t bytes_before = table.bytes();
  const auto values = scratch.allocate_array<char*>(positions.size());
  const auto is_new = scratch.allocate_zeroed(positions.size());
  table.find_or_insert(keys.keys, keys.hashes, positions, values, is_new.data(), keys.inline_payloads);
  visit({positions, values, is_new, table});
  if (table.bytes() != bytes_before) charge(table.bytes() - bytes_before);
}

bool ShardedHashTable::add(Task* task, const Keys& keys, Arena& scratch, const Visit& visit) {
  const HashGroups groups(keys.hashes, shard_bits_, scratch);
  bool is_accepted = true;
  for (size_t shard = 0; shard < sections_.size(); ++shard) {
    const auto step = [&] {
      if (shard == 0 && task != nullptr) is_accepted = !full();
      if (is_accepted) add_to_shard(shards_[shard], keys, groups[shard], scratch, visit);
    };
    run_in_order_if_task(task, sections_[shard], step);
  }
  return is_accepted;
}

void ShardedHashTable::reserve(size_t keys) {
  for (HashTable& shard : shards_) {
    const size_t bytes_before = shard.bytes();
    shard.reserve(keys >> shard_bits_);
    charge(shard.bytes() - bytes_before);
  }
}

std::span<char*> ShardedHashTable::find(StringSpan keys, Hashes hashes, Arena& scratch) const {
  const auto values = scratch.allocate_array<char*>(keys.size());
  HashTable::find(shards_, shard_bits_, keys, hashes, values);
  return values;
}

}  // namespace hiveless
