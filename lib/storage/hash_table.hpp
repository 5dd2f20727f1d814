// An open-addressing hash table from byte keys to fixed-size values with stable addresses. Not thread-safe.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "storage/hash.hpp"

namespace hiveless {

class HashTable {
 public:
  // Each value is initialized to `value_size` zero bytes, a multiple of 8. With `has_inline_payloads`, variable-length
  // bytes are stored directly after each key, so reading them causes no further cache miss.
  explicit HashTable(size_t value_size, bool has_inline_payloads = false);

  // Sets values[i] to the value of keys[positions[i]], inserting missing keys in order. If `is_new` is not null, sets
  // is_new[i] to 1 for an inserted key. `hashes` and `inline_payloads` are indexed like `keys`.
  void find_or_insert(StringSpan keys, Hashes hashes, Selection positions, std::span<char*> values,
                      uint8_t* is_new = nullptr, StringSpan inline_payloads = {});

  // Allocates buckets for `keys` entries, to avoid repeated resizing.
  void reserve(size_t keys);

  // Looks up each key in the shard that the top `bits` of its hash select. A missing key yields null.
  static void find(std::span<const HashTable> shards, int bits, StringSpan keys, Hashes hashes,
                   std::span<char*> values);

  // Returns the text that follows a 32-bit size.
  static std::string_view load_sized_text(const char* size) { return {size + sizeof(uint32_t), load<uint32_t>(size)}; }
  std::string_view get_key(const char* value) const { return load_sized_text(value + value_size_); }

  // Points to the payload's 32-bit size, which its bytes follow.
  const char* get_inline_payload(const char* value) const { return get_key(value).end(); }

  // Visits the values in insertion order, in batches.
  void for_each(const std::function<void(std::span<char* const>)>& visit) const;

  // Frees the buckets. Lookups and insertions are invalid afterwards; for_each() still works.
  void drop_slots() { slots_memory_ = MemoryBlock(); }

  // For the variable-length state of values. It is included in bytes().
  Arena& heap() { return heap_; }

  size_t size() const { return size_; }
  // Buckets that are about to double count as doubled, so that a memory limit is detected before the resize.
  size_t bytes() const {
    return slots_memory_.size() * (size_ > resize_threshold_ - resize_threshold_ / 16 ? 2 : 1) + block_bytes_ +
           heap_.bytes();
  }

 private:
  // One cache line of slots, filled from index 0. A slot holds a tag, derived from the low 32 bits of the hash, and the
  // entry's address: a block index and an offset in 8-byte words. An entry consists of the value, the key's size, the
  // key and the optional inline payload.
  struct Bucket {
    static constexpr size_t kSlots = 8;
    std::array<uint32_t, kSlots> tags;  // 0 where the slot is free
    std::array<uint32_t, kSlots> addresses;

    // Returns a bit mask of the slots that hold `tag`.
    uint32_t match_tag(uint32_t tag) const;
    bool is_full() const { return tags.back() != 0; }
  };
  static constexpr int kOffsetBits = 15;

  char* resolve_address(uint32_t address) const {
    return block_starts_[address >> kOffsetBits] + size_t{address & ((1U << kOffsetBits) - 1)} * 8;
  }
  size_t get_entry_size(size_t key_size, size_t payload_size) const {
    return (value_size_ + sizeof(uint32_t) + key_size + (has_inline_payloads_ ? sizeof(uint32_t) + payload_size : 0) +
            7) &
           ~size_t{7};
  }
  bool exceeds_cache() const { return size_ > 1024; }
  char* find_first_candidate(uint32_t tag) const;
  char* find_value(std::string_view key, uint32_t tag) const;
  template <bool kForWrite, typename GetTable, typename GetIndex, typename Fallback>
  static void look_up_batch(StringSpan keys, Hashes hashes, std::span<char*> values, GetTable get_table,
                            GetIndex get_index, Fallback fallback);
  char* insert_entry(std::string_view key, uint32_t tag, std::string_view inline_payload);
  void insert_slot(uint32_t tag, uint32_t address);
  void add_block(size_t entry_size);
  void resize(size_t buckets);

  struct Block {
    MemoryBlock memory;
    size_t used = 0;
  };

  size_t value_size_;
  bool has_inline_payloads_;
  Bucket* buckets_ = nullptr;
  size_t bucket_mask_ = 0;
  size_t size_ = 0;
  size_t resize_threshold_ = 0;
  std::vector<char*> block_starts_{nullptr};  // block 0 is not used, so no address is 0
  std::vector<Block> blocks_;
  size_t block_bytes_ = 0;
  size_t entry_bytes_ = 0;
  MemoryBlock slots_memory_;
  Arena heap_;
};

// Returns the bytes for each of `tables` tables, clamped to a useful minimum and to the addressable maximum.
size_t get_table_budget(size_t memory, size_t tables);

// Returns the indices 0 to count - 1, valid until this thread's next call.
Selection get_identity_selection(size_t count);

}  // namespace hiveless
