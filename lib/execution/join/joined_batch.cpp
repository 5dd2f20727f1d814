#include "execution/join/joined_batch.hpp"

#include <algorithm>

#include "vector/conversion.hpp"

namespace hiveless {

JoinedBatch::JoinedBatch(const Schema& schema, Arena& arena, Batch& probe, std::span<const uint32_t> probe_rows,
                         const RowLayout& build_layout, StringSpan build_rows)
    : Batch(&schema, arena, probe.source()),
      probe_(probe),
      probe_rows_(probe_rows),
      build_layout_(build_layout),
      build_rows_(build_rows),
      has_repeated_rows_(std::ranges::adjacent_find(probe_rows) != probe_rows.end()) {}

JoinedBatch::ProbeSelection JoinedBatch::select_probe_rows(Selection rows) {
  if (!has_repeated_rows_ && rows.size() == probe_rows_.size()) return {probe_rows_, {}};
  const auto distinct_rows = arena().allocate_array<uint32_t>(rows.size());
  const auto indices = arena().allocate_array<uint32_t>(rows.size());
  uint32_t count = 0;
  for (uint32_t i = 0, previous = UINT32_MAX; i < rows.size(); ++i) {
    const uint32_t row = probe_rows_[rows[i]];
    count += std::exchange(previous, row) != row ? 1 : 0;
    distinct_rows[count - 1] = row;
    indices[i] = count - 1;
  }
  return {distinct_rows.first(count), indices.first(count < rows.size() ? rows.size() : 0)};
}

template <typename T>
std::span<const T> JoinedBatch::repeat_values(std::span<const T> values, const ProbeSelection& selection) {
  if (selection.indices.empty()) return values;
  const auto repeated = arena().allocate_array<T>(selection.indices.size());
  for (size_t i = 0; i < repeated.size(); ++i) repeated[i] = values[selection.indices[i]];
  return repeated;
}

Vector JoinedBatch::get_vector(size_t column, Selection rows) {
  const size_t probe_width = probe_.schema().size();
  if (column >= probe_width) return build_layout_.decode(column - probe_width, build_rows_, rows, arena());
  const ProbeSelection selection = select_probe_rows(rows);
  const Vector values = probe_.get_vector(column, selection.distinct_rows);
  return selection.indices.empty() ? values : gather_values(values, selection.indices, arena());
}

StringSpan JoinedBatch::get_text(size_t column, Selection rows) {
  if (column >= probe_.schema().size()) return print_values(get_vector(column, rows), arena());
  const ProbeSelection selection = select_probe_rows(rows);
  return repeat_values(probe_.get_text(column, selection.distinct_rows), selection);
}

std::optional<uint32_t> JoinedBatch::find_raw_field(size_t column) const {
  return column < probe_.schema().size() ? probe_.find_raw_field(column) : std::nullopt;
}

std::span<const uint32_t> JoinedBatch::get_source_rows(Selection rows) {
  const ProbeSelection selection = select_probe_rows(rows);
  return repeat_values(probe_.get_source_rows(selection.distinct_rows), selection);
}

}  // namespace hiveless
