#include "storage/cached_hash_table.hpp"

#include <algorithm>
#include <bit>

#include "common/search.hpp"

namespace hiveless {
namespace {

constexpr size_t kMaxCachedKeyBytes = 16;

// The hash needs no seed, because a collision only causes a miss.
size_t get_slot_index(std::string_view key, int shift) {
  constexpr uint64_t kMultiplier = 0x9E3779B97F4A7C15;
  const std::string_view prefix(key.data(), std::min(key.size(), kMaxCachedKeyBytes));
  const uint64_t low = load_short_text_word(prefix, 0) * kMultiplier;
  return (std::rotl(low, 32) ^ load_short_text_word(prefix, 8)) * kMultiplier >> shift;
}

}  // namespace

CachedHashTable::CachedHashTable(size_t value_size)
    : table_(value_size),
      value_size_(value_size),
      unmatched_entry_((value_size + kPadding) / sizeof(uint64_t), UINT64_MAX) {
  resize_cache();
}

// Growing empties the cache.
void CachedHashTable::resize_cache() {
  constexpr size_t kMinSlotsPerKey = 6;
  constexpr size_t kMinSlotCount = 256;
  constexpr size_t kMaxSlotCount = size_t{1} << 17;
  const size_t slot_count = std::clamp(std::bit_ceil(table_.size() * kMinSlotsPerKey), kMinSlotCount, kMaxSlotCount);
  if (slot_count <= slots_.size()) return;
  slot_memory_ = MemoryBlock(slot_count * sizeof(char*));
  slots_ = {slot_memory_.as<char*>(), slot_count};
  std::ranges::fill(slots_, reinterpret_cast<char*>(unmatched_entry_.data()));
}

// Each pass prefetches what the next one reads.
Selection CachedHashTable::find_cached(StringSpan keys, std::span<char*> values, Arena& scratch) const {
  constexpr size_t kStripSize = 256;
  char* const* const slots = slots_.data();
  const int shift = std::countl_zero(slots_.size() - 1);
  const size_t key_offset = value_size_;
  const auto missed_indices = scratch.allocate_array<uint32_t>(keys.size());
  size_t missed_count = 0;
  std::array<char* const*, kStripSize> strip_slots;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (size_t start = 0; start < keys.size(); start += kStripSize) {
    const size_t end = std::min(start + kStripSize, keys.size());
    for (size_t i = start; i < end; ++i) {
      __builtin_prefetch(strip_slots[i - start] = slots + get_slot_index(keys[i], shift));
    }
    for (size_t i = start; i < end; ++i) {
      char* const value = values[i] = *strip_slots[i - start];
      __builtin_prefetch(value + key_offset, /*rw=*/1);
    }
    for (size_t i = start; i < end; ++i) {
      const std::string_view key = keys[i];
      const std::string_view cached_key = HashTable::load_sized_text(values[i] + key_offset);
      const size_t equal_bytes = std::countr_zero(uint64_t{compute_equality_mask(cached_key.data(), key.data())} + 1);
      if (cached_key.size() != key.size() || equal_bytes < key.size()) [[unlikely]] {
        missed_indices[missed_count++] = static_cast<uint32_t>(i);
      }
    }
  }
  return missed_indices.first(missed_count);
}

void CachedHashTable::find_or_insert(StringSpan keys, std::span<char*> values, Arena& scratch) {
  const auto look_up_in_table = [&](StringSpan some_keys, std::span<char*> their_values) {
    table_.find_or_insert(some_keys, hash_keys(some_keys, scratch), get_identity_selection(some_keys.size()),
                          their_values);
  };
  if (bypass_key_count_ > 0) {
    bypass_key_count_ -= std::min(bypass_key_count_, keys.size());
    return look_up_in_table(keys, values);
  }
  const Selection missed_indices = find_cached(keys, values, scratch);
  if (missed_indices.empty()) return;
  // In sorted input, most missed keys repeat the previous one.
  const auto run_keys = scratch.allocate_array<std::string_view>(missed_indices.size());
  const auto run_indices = scratch.allocate_array<uint32_t>(missed_indices.size());
  uint32_t run_count = 0;
  for (size_t i = 0; i < missed_indices.size(); ++i) {
    const std::string_view key = keys[missed_indices[i]];
    if (i == 0 || !equal_padded(key, run_keys[run_count - 1])) run_keys[run_count++] = key;
    run_indices[i] = run_count - 1;
  }
  const auto run_values = scratch.allocate_array<char*>(run_count);
  look_up_in_table(run_keys.first(run_count), run_values);
  for (size_t i = 0; i < missed_indices.size(); ++i) values[missed_indices[i]] = run_values[run_indices[i]];

  resize_cache();
  const int shift = std::countl_zero(slots_.size() - 1);
  for (size_t run = 0; run < run_count; ++run) {
    if (run_keys[run].size() <= kMaxCachedKeyBytes) slots_[get_slot_index(run_keys[run], shift)] = run_values[run];
  }
  constexpr size_t kBypassBatchCount = 16;
  if (run_count > keys.size() / 2) bypass_key_count_ = kBypassBatchCount * keys.size();
}

}  // namespace hiveless
