#include "execution/operator.hpp"

#include <numeric>

#include "common/check.hpp"

namespace hiveless {

RowLayout make_row_layout(std::span<const BoundColumn> columns, const ColumnIdSet& stored) {
  std::vector<RowLayout::StoredColumn> stored_columns;
  for (size_t index = 0; index < columns.size(); ++index) {
    const BoundColumn& column = columns[index];
    if (stored.contains(column.id)) stored_columns.push_back({index, column.field.type, column.null_text});
  }
  return RowLayout(std::move(stored_columns));
}

// An ordinal is the task's sequence number, followed by the number of rows that the task has delivered so far.
std::span<const uint64_t> OrdinalGenerator::generate(size_t row_count, const Task& task, Arena& arena) {
  constexpr int kRowBits = 34;
  const uint64_t sequence_number = task.get_sequence_number();
  uint64_t& next_ordinal = workers_[task.worker].next_ordinal;
  const uint64_t first = std::max(next_ordinal, sequence_number << kRowBits);
  next_ordinal = first + row_count;
  HIVELESS_CHECK(next_ordinal >> kRowBits == sequence_number);
  const auto ordinals = arena.allocate_array<uint64_t>(row_count);
  std::ranges::iota(ordinals, first);
  return ordinals;
}

}  // namespace hiveless
