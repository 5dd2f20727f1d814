// A spill stream of keys with optional ordinals and payloads, read back in insertion order.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "io/spill_stream.hpp"
#include "storage/hash.hpp"

namespace hiveless {

// A batch of records in columnar form. `ordinals` and `payloads` may be empty, consistently for all batches of a
// stream.
struct Records {
  StringSpan keys;
  Hashes hashes;
  std::span<const uint64_t> ordinals{};
  StringSpan payloads{};
};

// Returns the records whose flag is 1.
Records filter_by_mask(const Records& records, std::span<const uint8_t> flags, Arena& arena);

// The `count` bits of a hash that follow its top `skipped` bits.
struct HashBits {
  int skipped = 0;
  int count = 0;

  size_t of(uint64_t hash) const { return hash << skipped >> 32 >> (32 - count); }
  int end() const { return skipped + count; }
};

class RecordSpillStream {
 public:
  explicit RecordSpillStream(size_t block_bytes) : stream_(block_bytes) {}

  // Appends each record at `positions` to the stream that `bits` of its hash select.
  static void scatter(const Records& records, Selection positions, HashBits bits, std::span<RecordSpillStream> streams);
  void append(const Records& records);
  void finish() { stream_.finish(); }

  size_t count() const { return count_; }
  size_t block_bytes() const { return stream_.block_bytes(); }

  // Visits the records in batches until `visit` returns false. Returns the number of records before that batch, or
  // count().
  using Visit = std::function<bool(const Records&, Arena& scratch)>;
  size_t read(const Visit& visit) const;

 private:
  Records decode_records(const char*& next, const char* end, Arena& arena) const;

  SpillStream stream_;
  size_t count_ = 0;
  bool has_ordinals_ = false;
  bool has_payloads_ = false;
};

std::vector<RecordSpillStream> make_spill_streams(size_t count, size_t block_bytes);

}  // namespace hiveless
