#include "vector/projected_batch.hpp"

#include "common/check.hpp"
#include "vector/conversion.hpp"

namespace hiveless {

ProjectedBatch::ProjectedBatch(Batch& parent, const Schema& schema, std::span<const size_t> sources, Selection rows,
                               std::vector<Vector> computed)
    : Batch(&schema, parent.arena(), parent.source()),
      parent_(parent),
      sources_(sources),
      rows_(rows),
      computed_(std::move(computed)) {}

Vector ProjectedBatch::get_vector(size_t column, Selection rows) {
  if (is_parent_column(column)) return parent_.get_vector(sources_[column], rows);
  HIVELESS_CHECK(sources_[column] != kPrunedColumn);
  if (rows.empty()) return make_null_vector(schema()[column].type, 0, arena());
  const std::optional<Vector> subset =
      select_subset(computed_[sources_[column] - parent_.schema().size()], rows_, rows, arena());
  if (!subset) throw_check_failure("the requested rows were computed");
  return *subset;
}

StringSpan ProjectedBatch::get_text(size_t column, Selection rows) {
  if (is_parent_column(column)) return parent_.get_text(sources_[column], rows);
  return print_values(get_vector(column, rows), arena());
}

std::optional<uint32_t> ProjectedBatch::find_raw_field(size_t column) const {
  return is_parent_column(column) ? parent_.find_raw_field(sources_[column]) : std::nullopt;
}

}  // namespace hiveless
