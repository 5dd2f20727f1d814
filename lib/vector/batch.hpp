// A set of rows whose columns are loaded on first use.
#pragma once

#include <functional>
#include <optional>

#include "memory/arena.hpp"
#include "types/schema.hpp"
#include "vector/raw_fields.hpp"
#include "vector/row_error.hpp"
#include "vector/vector.hpp"

namespace hiveless {

class SourceBatch;

// Every batch is a SourceBatch or a view of one. A batch is used by one thread.
//
// Vectorized code would find a later row's error before an earlier row's, so it does not throw. It calls
// report_error(), continues with NULL, and calls commit_rows() before it modifies state outside the batch.
class Batch {
 public:
  Batch(const Batch&) = delete;
  Batch& operator=(const Batch&) = delete;
  virtual ~Batch() = default;

  const Schema& schema() const { return *schema_; }
  // Allocations stay valid until the operator that produced this batch produces the next.
  Arena& arena() { return *arena_; }
  // The batch that records this one's errors.
  SourceBatch& source() { return *source_; }

  // Returns one value per entry of `rows`, in the column's type. An invalid value is reported as a row error.
  virtual Vector get_vector(size_t column, Selection rows) = 0;
  // Returns the unquoted input text of a column without parsing it, or else its printed values. Only get_vector()
  // tells which are NULL.
  virtual StringSpan get_text(size_t column, Selection rows) = 0;

  // The delimited text under source(), if any. It lets writers copy fields as bytes.
  virtual RawFields* get_raw_fields() { return nullptr; }
  // The index of the field in get_raw_fields() whose bytes are this column's text.
  virtual std::optional<uint32_t> find_raw_field(size_t /*column*/) const { return {}; }
  // The row of source() from which `row` derives.
  virtual uint32_t get_source_row(uint32_t row) const { return row; }
  // The same for many rows. Unlike a Selection, the result may repeat an index.
  virtual std::span<const uint32_t> get_source_rows(Selection rows) { return rows; }

  bool lenient() const;
  // If false, readers have validated all text.
  bool may_have_invalid_utf8() const;
  void report_error(uint32_t row, const RowError& error);
  // Runs `step`, which may throw, once all earlier rows of the input have been committed.
  void defer(uint32_t row, std::function<void(const SourceLocation&)> step);
  // Throws PendingRowErrors if report_error() recorded an unhandled error. With ErrorPolicy::reject the scan then
  // retries the batch without those rows; otherwise it aborts.
  void throw_if_row_errors();
  // Calls throw_if_row_errors() and rules out a retry, so later errors abort the query even with ErrorPolicy::reject.
  void commit_rows();

 protected:
  Batch(const Schema* schema, Arena& arena, SourceBatch& source) : schema_(schema), arena_(&arena), source_(&source) {}
  void set_schema(const Schema& schema) { schema_ = &schema; }

 private:
  const Schema* schema_;
  Arena* arena_;
  SourceBatch* source_;
};

}  // namespace hiveless
