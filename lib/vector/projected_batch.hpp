// A view of a batch with its columns rearranged and computed ones added.
#pragma once

#include <vector>

#include "vector/batch.hpp"

namespace hiveless {

class ProjectedBatch : public Batch {
 public:
  static constexpr size_t kPrunedColumn = SIZE_MAX;

  // Column i is the parent's column sources[i] or, counting on from the parent's last, one of `computed`. Those hold
  // one value per entry of `rows`, and only subsets of `rows` may be requested. Row indices are the parent's.
  ProjectedBatch(Batch& parent, const Schema& schema, std::span<const size_t> sources, Selection rows,
                 std::vector<Vector> computed);

  Vector get_vector(size_t column, Selection rows) override;
  StringSpan get_text(size_t column, Selection rows) override;
  RawFields* get_raw_fields() override { return parent_.get_raw_fields(); }
  std::optional<uint32_t> find_raw_field(size_t column) const override;
  uint32_t get_source_row(uint32_t row) const override { return parent_.get_source_row(row); }
  std::span<const uint32_t> get_source_rows(Selection rows) override { return parent_.get_source_rows(rows); }

 private:
  bool is_parent_column(size_t column) const { return sources_[column] < parent_.schema().size(); }

  Batch& parent_;
  std::span<const size_t> sources_;
  Selection rows_;
  std::vector<Vector> computed_;
};

}  // namespace hiveless
