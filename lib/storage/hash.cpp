#include "storage/hash.hpp"

#include <sys/random.h>

#include <algorithm>
#include <array>
#include <bit>

#include "common/check.hpp"
#include "common/error.hpp"
#include "storage/inline_xxhash.hpp"

namespace hiveless {
namespace {

std::array<uint64_t, 4> generate_hash_seeds() {
  std::array<uint64_t, 4> seeds{};
  if (getentropy(seeds.data(), sizeof seeds) != 0) throw_system_error("generate", "a random seed");
  return seeds;
}

}  // namespace

Hashes hash_keys(StringSpan keys, Arena& arena) {
  static const std::array<uint64_t, 4> shared_seeds = generate_hash_seeds();
  const std::array<uint64_t, 4> seeds = shared_seeds;
  const auto hashes = arena.allocate_array<uint64_t>(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) {
    const std::string_view key = keys[i];
    if (key.size() > 16) {
      hashes[i] = XXH3_64bits_withSeed(key.data(), key.size(), seeds[0]);
      continue;
    }
    // XXH3 branches on the length of short keys, which padding makes unnecessary.
    const uint64_t low = load_short_text_word(key, 0);
    const uint64_t high = load_short_text_word(key, 8);
    hashes[i] = multiply_and_fold(multiply_and_fold(low ^ seeds[0], high ^ seeds[1]) ^ seeds[2], seeds[3] ^ key.size());
  }
  return hashes;
}

// Each group has capacity for all indices, which avoids a counting pass. Unused capacity is never touched.
HashGroups::HashGroups(Hashes hashes, int bits, Arena& arena)
    : group_capacity_(hashes.size() | 16), positions_(arena.allocate_array<uint32_t>(group_capacity_ << bits).data()) {
  HIVELESS_DEBUG_CHECK(bits > 0 && bits <= kMaxBits);
  for (size_t group = 0; group >> bits == 0; ++group) ends_[group] = positions_ + group * group_capacity_;
  const int shift = 64 - bits;
  for (uint32_t i = 0; i < hashes.size(); ++i) *ends_[hashes[i] >> shift]++ = i;
}

int get_shard_bits(size_t thread_count) {
  return std::min(static_cast<int>(std::bit_width(thread_count - 1)) + 2, HashGroups::kMaxBits);
}

}  // namespace hiveless
