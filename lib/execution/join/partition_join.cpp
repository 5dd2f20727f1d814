#include "execution/join/partition_join.hpp"

#include <algorithm>
#include <memory>

#include "execution/join/join_hash_table.hpp"

namespace hiveless {
namespace {

// If one key has too many build rows, the table holds only the first. The others are read from disk for each match.
class PartitionJoin {
 public:
  PartitionJoin(const JoinMode& mode, const SpillPartition& build_rows, size_t memory_bytes)
      : mode_(mode), build_rows_(build_rows), memory_bytes_(memory_bytes), hot_rows_(build_rows.block_bytes()) {}

  bool try_build() {
    if (try_fill_table()) return true;
    const std::optional<std::string_view> key = table_->find_hot_key();
    if (key) hot_key_ = std::string(*key);
    return key && try_fill_table();
  }

  void probe(const Records& records, MatchWriter& matches, Arena& scratch) const {
    size_t current_index = 0;
    const auto end_rows_before = [&](size_t index) {
      for (; current_index < index; ++current_index) matches.end_row();
    };
    table_->probe(records.keys, records.hashes, scratch, [&](const JoinEntries& entries) {
      for (size_t i = 0; i < entries.build_rows.size(); ++i) {
        end_rows_before(entries.probe_indices[i]);
        matches.add(entries.build_rows[i]);
        if (hot_key_ == records.keys[current_index] && entries.build_rows[i].data() != nullptr) add_hot_rows(matches);
      }
      return true;
    });
    end_rows_before(records.keys.size());
  }

 private:
  bool try_fill_table() {
    table_.reset();
    table_ = std::make_unique<JoinHashTable>(mode_, memory_bytes_, 1);
    table_->get_keys().reserve(build_rows_.estimate_key_capacity(memory_bytes_));
    const bool fits = build_rows_.read([&](const Records& all_rows, Arena& scratch) {
      const Records rows = hot_key_ ? extract_hot_rows(all_rows, scratch) : all_rows;
      if (!rows.keys.empty() && table_->get_keys().full() && build_rows_.may_split()) return false;
      return table_->insert(nullptr, rows, scratch);
    });
    hot_rows_.finish();
    return fits;
  }

  // Returns the remaining rows.
  Records extract_hot_rows(const Records& rows, Arena& scratch) {
    const auto is_kept = scratch.allocate_array<uint8_t>(rows.keys.size());
    const auto is_extracted = scratch.allocate_array<uint8_t>(rows.keys.size());
    for (size_t i = 0; i < rows.keys.size(); ++i) {
      is_extracted[i] = hot_key_ == rows.keys[i] && std::exchange(has_first_hot_row_, true) ? 1 : 0;
      is_kept[i] = 1 - is_extracted[i];
    }
    hot_rows_.append(filter_by_mask(rows, is_extracted, scratch));
    return filter_by_mask(rows, is_kept, scratch);
  }

  void add_hot_rows(MatchWriter& matches) const {
    hot_rows_.read([&](const Records& rows, Arena& /*scratch*/) {
      for (const std::string_view row : rows.payloads) matches.add(row);
      return true;
    });
  }

  const JoinMode& mode_;
  const SpillPartition& build_rows_;
  size_t memory_bytes_;
  std::unique_ptr<JoinHashTable> table_;
  std::optional<std::string> hot_key_;
  RecordSpillStream hot_rows_;
  bool has_first_hot_row_ = false;
};

}  // namespace

bool join_partition(const JoinMode& mode, const SpillPartition& probe_keys, const SpillPartition& build_rows,
                    size_t memory_bytes, MatchWriter& matches) {
  constexpr size_t kMinTableBytes = size_t{256} << 10;
  PartitionJoin join(mode, build_rows, std::max(memory_bytes, kMinTableBytes));
  if (!join.try_build()) return false;
  probe_keys.read([&](const Records& records, Arena& scratch) {
    join.probe(records, matches, scratch);
    return true;
  });
  return true;
}

}  // namespace hiveless
