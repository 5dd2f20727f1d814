// Turns rows of a batch into text, copying as bytes whatever needs no change.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/concatenate.hpp"
#include "formats/dialect.hpp"
#include "memory/buffer.hpp"
#include "vector/source_batch.hpp"

namespace hiveless {

struct OutputColumn {
  Field field;
  size_t source;  // the index of a column of the batch
};

// The columns of a schema, each from the same position.
std::vector<OutputColumn> get_all_columns(const Schema& schema);

// Shared by all threads. A cell that the format cannot hold is a row error.
class RowEncoder {
 public:
  // `row_width` is the number of columns in a whole output row, of which these may be only a run.
  RowEncoder(Dialect dialect, std::vector<OutputColumn> columns, size_t row_width);
  RowEncoder(Dialect dialect, const std::vector<OutputColumn>& columns)
      : RowEncoder(dialect, columns, columns.size()) {}

  // Each row's columns with separators between them, but no line end.
  StringSpan encode(Batch& batch, Selection rows) const;

  // Reports the row errors that encode() would, in less time.
  void check(Batch& batch, Selection rows) const;

  // Appends whole rows.
  void append(Batch& batch, Selection rows, Buffer& out) const;

  // Appends whole rows from encoded runs of columns: row i is parts[0][i], parts[1][i] and so on.
  void append_encoded(std::span<const StringSpan> parts, Buffer& out) const;

 private:
  std::vector<StringSpan> encode_parts(Batch& batch, Selection rows) const;
  StringSpan encode_column(const OutputColumn& column, Batch& batch, Selection rows) const;
  StringSpan requote(uint32_t field, LogicalType type, Batch& batch, Selection rows) const;
  StringSpan encode_field_range(std::span<const OutputColumn> range, uint32_t first_field, Batch& batch,
                                Selection rows) const;

  Dialect dialect_;
  std::vector<OutputColumn> columns_;
  size_t row_width_;
  std::string special_bytes_;
};

}  // namespace hiveless
