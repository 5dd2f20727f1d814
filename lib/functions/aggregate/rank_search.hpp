// Finds the keys at some ranks among more than memory holds. Each pass reads all keys and determines more bits.
#pragma once

#include <algorithm>
#include <span>

#include "memory/arena.hpp"

namespace hiveless {

// Allocated in an arena; the destructor is never called.
class RankSearch {
 public:
  RankSearch(size_t max_rank_count, Arena& heap);

  void add(uint64_t key) {
    if (is_done()) return;
    const uint64_t prefix = key & ~(~uint64_t{0} >> known_bits_);
    const auto target = std::ranges::lower_bound(targets_, prefix, {}, &Target::prefix);
    if (target != targets_.end() && target->prefix == prefix) ++target->counts[key << known_bits_ >> (64 - kDigitBits)];
  }

  // After the first pass: the requested ranks, from 0 and ascending.
  void set_target_ranks(std::span<const uint64_t> ranks);
  void finish_pass();

  bool is_in_first_pass() const { return known_bits_ == 0; }
  bool is_done() const { return known_bits_ >= 64; }
  uint64_t get_key_at_rank(uint64_t rank) const;

 private:
  static constexpr int kDigitBits = 13;

  // Of several targets with one prefix, only the first holds counts.
  struct Target {
    uint64_t rank;
    uint64_t prefix;       // the known bits of its key
    uint64_t keys_before;  // with a lower prefix
    uint64_t* counts;      // of the keys with this prefix, by their next digit
  };

  std::span<Target> targets_;
  int known_bits_ = 0;
};

}  // namespace hiveless
