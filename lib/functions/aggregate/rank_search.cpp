#include "functions/aggregate/rank_search.hpp"

#include "vector/vector.hpp"

namespace hiveless {

RankSearch::RankSearch(size_t max_rank_count, Arena& heap) : targets_(heap.allocate_array<Target>(max_rank_count)) {
  for (Target& target : targets_)
    target = {0, 0, 0, make_filled_array<uint64_t>(size_t{1} << kDigitBits, 0, heap).data()};
}

void RankSearch::set_target_ranks(std::span<const uint64_t> ranks) {
  targets_ = targets_.first(ranks.size());
  for (size_t i = 0; i < ranks.size(); ++i) targets_[i].rank = ranks[i];
}

void RankSearch::finish_pass() {
  if (is_done()) return;
  // Backwards, so that the target which counted for others still has their prefix.
  for (size_t i = targets_.size(); i-- > 0;) {
    Target& target = targets_[i];
    const uint64_t* counts =
        std::ranges::lower_bound(targets_.first(i + 1), target.prefix, {}, &Target::prefix)->counts;
    uint64_t digit = 0;
    for (; target.keys_before + counts[digit] <= target.rank; ++digit) target.keys_before += counts[digit];
    target.prefix |= digit << (64 - kDigitBits) >> known_bits_;
    std::fill_n(target.counts, size_t{1} << kDigitBits, 0);
  }
  known_bits_ += kDigitBits;
}

uint64_t RankSearch::get_key_at_rank(uint64_t rank) const {
  return std::ranges::lower_bound(targets_, rank, {}, &Target::rank)->prefix;
}

}  // namespace hiveless
