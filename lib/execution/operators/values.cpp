// Emits constant rows.
#include "execution/batch_emitter.hpp"
#include "execution/operators/operators.hpp"
#include "expression/expression_compiler.hpp"

namespace hiveless {

void run_values(const ValuesNode& values, const OperatorSetup& setup) {
  constexpr size_t kRowsPerBatch = 1024;
  BatchEmitter emitter(setup);
  const auto emit_batch = [&](Task& task) {
    const size_t first = task.index * kRowsPerBatch;
    const auto rows = std::span(values.rows).subspan(first, std::min(kRowsPerBatch, values.rows.size() - first));
    MemoryBatch& batch = emitter.begin_memory_batch(task.worker, rows.size());
    ExpressionCompiler compiler(BoundColumns{});
    for (size_t column = 0; column < setup.node.columns.size(); ++column) {
      std::vector<VectorSlice> slices;
      for (size_t row = 0; row < rows.size(); ++row) {
        const Node& node = compiler.compile(rows[row][column]);
        const Selection selection = batch.rows().subspan(row, 1);
        slices.push_back({compiler.get_expression_set().evaluate(node, batch, selection), selection});
      }
      batch.columns.push_back(scatter_values(batch.schema()[column].type, rows.size(), slices, batch.arena()));
    }
    emitter.emit(batch, task);
  };
  run_ordered_tasks(setup.get_thread_count(), (values.rows.size() + kRowsPerBatch - 1) / kRowsPerBatch, emit_batch,
                    emitter.start_run());
  emitter.add_warnings();
}

}  // namespace hiveless
