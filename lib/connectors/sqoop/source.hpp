// The rows that csv2mysql and csv2hbase send.
#pragma once

#include <string>
#include <vector>

#include "formats/delimited/delimited_source.hpp"

namespace hiveless::sqoop {

struct SourceOptions {
  InputOptions input;
  std::string export_dir;
  std::string columns;
};

class Source {
 public:
  Source(const SourceOptions& options, QueryContext& context);

  // The columns to send, under the names that --columns gives them.
  const Schema& columns() const { return columns_; }
  // Whether the destination's columns are matched by position rather than by name.
  bool matches_by_position() const { return matches_by_position_; }
  // Whether the columns have names other than c1, c2, ...
  bool has_names() const { return has_names_; }

  // The cells of columns()[column]; those of a declared column in the canonical text of its type. NULL is kNullText.
  // With `keeps_null_marker`, a NULL that was read from `\N` is returned as that text.
  StringSpan get_cells(SourceBatch& batch, size_t column, bool keeps_null_marker = false) const;

  void read(ReadParallelism parallelism, const BatchConsumer& consumer) {
    reader_.read_with(parallelism, consumer, nullptr);
  }

 private:
  DelimitedSource reader_;
  Schema columns_;
  std::vector<size_t> field_indices_;
  bool matches_by_position_ = false;
  bool has_names_ = true;
};

}  // namespace hiveless::sqoop
