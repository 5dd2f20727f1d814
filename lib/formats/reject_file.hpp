// The output of --rejects: a CSV table with the columns file, line, reason and row.
#pragma once

#include <memory>

#include "formats/table_writer.hpp"

namespace hiveless {

class RejectFile {
 public:
  // Returns the process's one instance for `path`. The file is replaced, even by a table with no rows, when `context`
  // commits its side outputs. Rows that other processes of the pipeline have written to it are kept.
  // Throws UsageError if the file is also an input or the main output.
  static std::shared_ptr<RejectFile> open(const std::string& path, QueryContext& context);
  explicit RejectFile(const std::string& path);

  void add_row(const SourceLocation& location, std::string_view reason, std::string_view row);

 private:
  void flush_pending_rows();
  void append_existing_rows();
  void commit(int64_t pipeline_start_time_ns);

  std::string path_;
  int64_t open_time_ns_;
  QueryContext private_context_;  // keeps the rejected rows out of the query's statistics
  TableWriter writer_;
  MemoryBatch batch_;
  Buffer pending_rows_;
  bool has_rows_ = false;
};

}  // namespace hiveless
