#include "storage/hash_table.hpp"

#include <algorithm>
#include <bit>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "common/check.hpp"

namespace hiveless {
namespace {

// In keys. An entry is prefetched this far ahead, and its bucket twice as far.
constexpr size_t kPrefetchDistance = 24;
// A higher load factor makes too many keys overflow into the next bucket.
constexpr size_t kMaxKeysPerBucket = 5;

uint32_t make_tag(uint64_t hash) { return static_cast<uint32_t>(hash) | 1U << 31; }

// GCC drops calls to a function that only prefetches, unless it is inlined first.
template <bool kForWrite>
[[gnu::always_inline]] inline void prefetch_bytes(const char* start, size_t size) {
  constexpr size_t kMaxBytes = 320;  // the hardware prefetcher handles longer ranges
  const auto first = reinterpret_cast<uintptr_t>(start);
  const uintptr_t last = first + std::min(size, kMaxBytes) - 1;
  for (uintptr_t at = first; at < last; at += 64) __builtin_prefetch(reinterpret_cast<const void*>(at), kForWrite);
  __builtin_prefetch(reinterpret_cast<const void*>(last), kForWrite);
}

}  // namespace

inline uint32_t HashTable::Bucket::match_tag(uint32_t tag) const {
#ifdef __SSE2__
  const auto* halves = reinterpret_cast<const __m128i*>(tags.data());
  const __m128i expected = _mm_set1_epi32(static_cast<int>(tag));
  const __m128i equal = _mm_packs_epi32(_mm_cmpeq_epi32(halves[0], expected), _mm_cmpeq_epi32(halves[1], expected));
  return _mm_movemask_epi8(_mm_packs_epi16(equal, _mm_setzero_si128()));
#else
  uint32_t slots = 0;
  for (size_t slot = 0; slot < kSlots; ++slot) slots |= uint32_t{tags[slot] == tag} << slot;
  return slots;
#endif
}

HashTable::HashTable(size_t value_size, bool has_inline_payloads)
    : value_size_(value_size), has_inline_payloads_(has_inline_payloads) {
  HIVELESS_DEBUG_CHECK(value_size % 8 == 0);
  resize(8);
}

// Returns the first value with `tag` in its home bucket, or null. Branch-free, since hits are unpredictable.
inline char* HashTable::find_first_candidate(uint32_t tag) const {
  const Bucket& bucket = buckets_[tag & bucket_mask_];
  const uint32_t slots = bucket.match_tag(tag);
  const uint32_t address = bucket.addresses[std::countr_zero(slots | 1U << (Bucket::kSlots - 1))];
  return resolve_address(address & -static_cast<uint32_t>(slots != 0));
}

inline char* HashTable::find_value(std::string_view key, uint32_t tag) const {
  for (size_t index = tag;; ++index) {
    const Bucket& bucket = buckets_[index & bucket_mask_];
    for (uint32_t slots = bucket.match_tag(tag); slots != 0; slots &= slots - 1) {
      char* value = resolve_address(bucket.addresses[std::countr_zero(slots)]);
      if (equal_padded(get_key(value), key)) return value;
    }
    if (!bucket.is_full()) return nullptr;
  }
}

// Uses the first candidate if its key matches, else `fallback(i)`. kForWrite prefetches in exclusive state, which
// avoids a second cache coherence transaction when the value is written.
template <bool kForWrite, typename GetTable, typename GetIndex, typename Fallback>
[[gnu::flatten]] void HashTable::look_up_batch(StringSpan keys, Hashes hashes, std::span<char*> values,
                                               GetTable get_table, GetIndex get_index, Fallback fallback) {
  const size_t count = values.size();
  if (count == 0) return;
  const HashTable& first_table = get_table(hashes[get_index(0)]);
  const size_t key_offset = first_table.value_size_;
  const auto verify_match = [&](size_t i) {
    const bool is_match =
        values[i] != nullptr && equal_padded(load_sized_text(values[i] + key_offset), keys[get_index(i)]);
    if (!is_match) values[i] = fallback(i);
  };
  if (!first_table.exceeds_cache()) {
    for (size_t i = 0; i < count; ++i) {
      const uint64_t hash = hashes[get_index(i)];
      values[i] = get_table(hash).find_first_candidate(make_tag(hash));
    }
    for (size_t i = 0; i < count; ++i) verify_match(i);
    return;
  }
  // Key comparison and payload copying read whole words past the end of the data.
  const size_t prefetch_size =
      std::max(first_table.entry_bytes_ / first_table.size_ + (first_table.has_inline_payloads_ ? 24 : 0),
               key_offset + sizeof(uint32_t) + 16);
  // Negative indices wrap around and fail the bounds check.
  for (size_t step = 0; step < count + 2 * kPrefetchDistance; ++step) {
    if (step < count) {
      const uint64_t hash = hashes[get_index(step)];
      __builtin_prefetch(&get_table(hash).buckets_[hash & get_table(hash).bucket_mask_]);
    }
    if (const size_t i = step - kPrefetchDistance; i < count) {
      const uint64_t hash = hashes[get_index(i)];
      const HashTable& table = get_table(hash);
      values[i] = table.find_first_candidate(make_tag(hash));
      const bool may_overflow = table.buckets_[hash & table.bucket_mask_].is_full();
      __builtin_prefetch(&table.buckets_[(hash + (may_overflow ? 1 : 0)) & table.bucket_mask_]);
      prefetch_bytes<kForWrite>(values[i] != nullptr ? values[i] : keys[get_index(i)].data(), prefetch_size);
    }
    if (const size_t i = step - 2 * kPrefetchDistance; i < count) verify_match(i);
  }
}

void HashTable::find_or_insert(StringSpan keys, Hashes hashes, Selection positions, std::span<char*> values,
                               uint8_t* is_new, StringSpan inline_payloads) {
  HIVELESS_DEBUG_CHECK(slots_memory_.data() != nullptr && values.size() == positions.size());
  look_up_batch<true>(
      keys, hashes, values, [this](uint64_t) -> const HashTable& { return *this; },
      [positions](size_t i) { return positions[i]; },
      [&](size_t i) {
        const uint32_t at = positions[i];
        if (char* value = find_value(keys[at], make_tag(hashes[at]))) return value;
        if (is_new != nullptr) is_new[i] = 1;
        return insert_entry(keys[at], make_tag(hashes[at]), has_inline_payloads_ ? inline_payloads[at] : kEmptyText);
      });
}

void HashTable::find(std::span<const HashTable> shards, int bits, StringSpan keys, Hashes hashes,
                     std::span<char*> values) {
  HIVELESS_DEBUG_CHECK(shards.size() == size_t{1} << bits);
  const auto get_table = [=](uint64_t hash) -> const HashTable& { return shards[hash >> 32 >> (32 - bits)]; };
  look_up_batch<false>(keys, hashes, values, get_table, std::identity(),
                       [&](size_t i) { return get_table(hashes[i]).find_value(keys[i], make_tag(hashes[i])); });
}

inline void HashTable::insert_slot(uint32_t tag, uint32_t address) {
  size_t index = tag & bucket_mask_;
  while (buckets_[index].is_full()) index = (index + 1) & bucket_mask_;
  Bucket& bucket = buckets_[index];
  const int slot = std::countr_zero(bucket.match_tag(0));
  bucket.tags[slot] = tag;
  bucket.addresses[slot] = address;
}

char* HashTable::insert_entry(std::string_view key, uint32_t tag, std::string_view inline_payload) {
  const size_t size = get_entry_size(key.size(), inline_payload.size());
  if (blocks_.empty() || blocks_.back().used + size + kPadding > blocks_.back().memory.size() ||
      blocks_.back().used >= size_t{8} << kOffsetBits) {
    add_block(size);
  }
  Block& block = blocks_.back();
  insert_slot(tag, blocks_.size() << kOffsetBits | block.used / 8);
  entry_bytes_ += size;
  char* value = block.memory.data() + std::exchange(block.used, block.used + size);
  std::memset(value, 0, 32);
  if (value_size_ > 32) std::memset(value, 0, value_size_);
  char* end = copy_padded(store(value + value_size_, static_cast<uint32_t>(key.size())), key);
  if (has_inline_payloads_) copy_padded(store(end, static_cast<uint32_t>(inline_payload.size())), inline_payload);
  if (++size_ >= resize_threshold_) resize((bucket_mask_ + 1) * 2);
  return value;
}

[[gnu::noinline]] void HashTable::add_block(size_t entry_size) {
  constexpr size_t kMaxBlockBytes = size_t{8} << kOffsetBits;
  if (block_starts_.size() >> (32 - kOffsetBits) != 0) throw std::bad_alloc();
  blocks_.push_back(
      {MemoryBlock(std::max(entry_size + kPadding, std::clamp<size_t>(block_bytes_ / 2, 2048, kMaxBlockBytes)))});
  block_starts_.push_back(blocks_.back().memory.data());
  block_bytes_ += blocks_.back().memory.size();
}

void HashTable::reserve(size_t keys) {
  if (keys >= resize_threshold_) resize(std::bit_ceil(keys / kMaxKeysPerBucket + 1));
}

[[gnu::noinline]] void HashTable::resize(size_t buckets) {
  const MemoryBlock old_memory = std::exchange(slots_memory_, MemoryBlock::zeroed(buckets * sizeof(Bucket)));
  const std::span<const Bucket> old(buckets_, buckets_ == nullptr ? 0 : bucket_mask_ + 1);
  buckets_ = slots_memory_.as<Bucket>();
  bucket_mask_ = buckets - 1;
  resize_threshold_ = buckets * kMaxKeysPerBucket;
  // Loading a bucket after storing one slot would stall store forwarding, so occupancy is counted separately.
  std::vector<uint8_t> used(buckets);
  for (const Bucket& bucket : old) {
    for (size_t slot = 0; slot < Bucket::kSlots && bucket.tags[slot] != 0; ++slot) {
      size_t index = bucket.tags[slot] & bucket_mask_;
      while (used[index] == Bucket::kSlots) index = (index + 1) & bucket_mask_;
      const size_t to = used[index]++;
      buckets_[index].tags[to] = bucket.tags[slot];
      buckets_[index].addresses[to] = bucket.addresses[slot];
    }
  }
}

void HashTable::for_each(const std::function<void(std::span<char* const>)>& visit) const {
  constexpr size_t kMaxBatchSize = 2048;
  std::vector<char*> values;
  for (const Block& block : blocks_) {
    for (size_t at = 0; at < block.used;) {
      if (values.size() == kMaxBatchSize) {
        visit(values);
        values.clear();
      }
      const char* value = values.emplace_back(block.memory.data() + at);
      at += get_entry_size(get_key(value).size(),
                           has_inline_payloads_ ? load_sized_text(get_inline_payload(value)).size() : 0);
    }
    visit(values);
    values.clear();
  }
}

size_t get_table_budget(size_t memory, size_t tables) {
  return std::clamp(memory / tables, size_t{32} << 10, size_t{16} << 30);
}

Selection get_identity_selection(size_t count) {
  thread_local std::vector<uint32_t> positions;
  while (positions.size() < count) positions.push_back(positions.size());
  return {positions.data(), count};
}

}  // namespace hiveless
