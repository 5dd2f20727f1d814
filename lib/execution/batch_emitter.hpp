// Starts a pipeline from rows that an operator holds, and handles their row errors, which have no input line.
#pragma once

#include "execution/operator.hpp"
#include "storage/sorter.hpp"

namespace hiveless {

class BatchEmitter {
 public:
  // `columns` are those of the batches; by default, the output columns of `setup.node`.
  BatchEmitter(const OperatorSetup& setup, const BoundColumns& columns, Operator& next);
  explicit BatchEmitter(const OperatorSetup& setup) : BatchEmitter(setup, setup.node.columns, setup.next) {}

  // Prepares the next operator for a run of tasks, and returns that run's sink.
  OutputSink* start_run();

  // These return the worker's batch, emptied, for the caller to fill.
  RowBatch& begin_row_batch(size_t worker);
  MemoryBatch& begin_memory_batch(size_t worker, size_t row_count);

  // Passes all rows of the batch to the next operator. Throws Error for the first row that fails there.
  void emit(SourceBatch& batch, Task& task);
  void emit_rows(const RowLayout& layout, StringSpan stored_rows, Task& task);
  // Runs the tasks that emit the sorter's payloads.
  void emit_sorted_rows(const RowLayout& layout, Sorter& sorter);

  // Adds a warning if invalid values were read as NULL. `row_noun` is a plural such as "rows".
  void add_warnings(std::string_view row_noun = "rows") const;

  // If set, it returns the prefix of the message for a failed row.
  std::function<std::string(Batch&, uint32_t row)> describe_row;

 private:
  struct alignas(64) Worker {
    RowBatch row_batch;
    MemoryBatch memory_batch;
  };

  ErrorPolicy get_error_policy() const { return context_.is_lenient ? ErrorPolicy::lenient : ErrorPolicy::stop; }

  ExecutionContext& context_;
  Operator& next_;
  Schema schema_;
  std::vector<Worker> workers_;
  std::atomic<size_t> ignored_error_count_ = 0;
};

}  // namespace hiveless
