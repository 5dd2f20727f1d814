// Key hashing. Each process uses a random seed, so input cannot force collisions; no output depends on the seed.
#pragma once

#include <cstdint>
#include <span>

#include "vector/vector.hpp"

namespace hiveless {

using Hashes = std::span<const uint64_t>;

// The low 32 bits of a hash select the bucket, and the high 32 bits the shard or partition. `keys` are padded.
Hashes hash_keys(StringSpan keys, Arena& arena);

// The row indices of a batch, grouped by the top `bits` of their hashes and ascending within each group.
class HashGroups {
 public:
  static constexpr int kMaxBits = 6;

  HashGroups(Hashes hashes, int bits, Arena& arena);

  Selection operator[](size_t group) const { return {positions_ + group * group_capacity_, ends_[group]}; }

 private:
  size_t group_capacity_;
  uint32_t* positions_;
  std::array<uint32_t*, size_t{1} << kMaxBits> ends_{};
};

// Returns log2 of a shard count at which `thread_count` threads rarely contend.
int get_shard_bits(size_t thread_count);

}  // namespace hiveless
