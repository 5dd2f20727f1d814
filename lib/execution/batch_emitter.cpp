#include "execution/batch_emitter.hpp"

#include "common/format.hpp"
#include "formats/row_error_handler.hpp"

namespace hiveless {

BatchEmitter::BatchEmitter(const OperatorSetup& setup, const BoundColumns& columns, Operator& next)
    : context_(setup.context), next_(next), schema_(get_schema(columns)), workers_(setup.get_thread_count()) {}

OutputSink* BatchEmitter::start_run() {
  next_.start_input();
  return next_.get_output_sink();
}

RowBatch& BatchEmitter::begin_row_batch(size_t worker) {
  RowBatch& batch = workers_[worker].row_batch;
  batch.reset(schema_, get_error_policy());
  return batch;
}

MemoryBatch& BatchEmitter::begin_memory_batch(size_t worker, size_t row_count) {
  MemoryBatch& batch = workers_[worker].memory_batch;
  batch.reset(schema_, get_error_policy());
  batch.set_size(row_count);
  batch.columns.clear();
  return batch;
}

void BatchEmitter::emit(SourceBatch& batch, Task& task) {
  const auto consume = [&](SourceBatch& /*batch*/, Task& /*task*/) { next_.consume(batch, batch.rows(), task); };
  for (BatchOutcome::Event& event : run_with_retry(consume, batch, task).events) {
    if (!event.step) throw Error((describe_row ? describe_row(batch, event.row) : "") + event.reason);
    task.add_commit_callback([step = std::move(event.step)] { step({}); });
  }
  if (const size_t count = batch.count_ignored_errors(RowErrorKind::value); count > 0) ignored_error_count_ += count;
}

void BatchEmitter::emit_rows(const RowLayout& layout, StringSpan stored_rows, Task& task) {
  RowBatch& batch = begin_row_batch(task.worker);
  batch.set_rows(layout, stored_rows);
  emit(batch, task);
}

void BatchEmitter::emit_sorted_rows(const RowLayout& layout, Sorter& sorter) {
  const auto emit_range = [&](Task& task, std::span<const SortEntry> sorted, Arena& scratch) {
    const auto payloads = scratch.allocate_array<std::string_view>(sorted.size());
    for (size_t i = 0; i < payloads.size(); ++i) payloads[i] = Record(sorted[i].record).payload();
    emit_rows(layout, payloads, task);
  };
  sorter.read(emit_range, start_run());
}

void BatchEmitter::add_warnings(std::string_view row_noun) const {
  if (ignored_error_count_ == 0) return;
  context_.query.warnings.push_back(
      format_text("{} {} with bad values, read leniently", ignored_error_count_.load(), row_noun));
}

}  // namespace hiveless
