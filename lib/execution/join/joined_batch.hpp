// The output of a join: a view of probe rows, which may repeat, beside stored build rows.
#pragma once

#include "vector/row_layout.hpp"

namespace hiveless {

class JoinedBatch : public Batch {
 public:
  // Row i is row probe_rows[i] of `probe`, which must not decrease, followed by the columns of build_rows[i].
  JoinedBatch(const Schema& schema, Arena& arena, Batch& probe, std::span<const uint32_t> probe_rows,
              const RowLayout& build_layout, StringSpan build_rows);

  Vector get_vector(size_t column, Selection rows) override;
  StringSpan get_text(size_t column, Selection rows) override;
  RawFields* get_raw_fields() override { return probe_.get_raw_fields(); }
  std::optional<uint32_t> find_raw_field(size_t column) const override;
  uint32_t get_source_row(uint32_t row) const override { return probe_.get_source_row(probe_rows_[row]); }
  std::span<const uint32_t> get_source_rows(Selection rows) override;

 private:
  // The distinct probe rows of a selection and, if any repeats, each selected row's index among them.
  struct ProbeSelection {
    Selection distinct_rows;
    std::span<const uint32_t> indices;
  };

  ProbeSelection select_probe_rows(Selection rows);
  template <typename T>
  std::span<const T> repeat_values(std::span<const T> values, const ProbeSelection& selection);

  Batch& probe_;
  std::span<const uint32_t> probe_rows_;
  const RowLayout& build_layout_;
  StringSpan build_rows_;
  bool has_repeated_rows_;
};

}  // namespace hiveless
