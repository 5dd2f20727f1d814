// Stores the rows of a subplan that several parents read.
#pragma once

#include "execution/batch_emitter.hpp"
#include "storage/row_store.hpp"

namespace hiveless {

class MaterializeOperator : public Operator {
 public:
  explicit MaterializeOperator(const OperatorSetup& setup)
      : layout_(make_row_layout(setup.node.columns, get_required_input_columns(setup.node, {}))),
        rows_(setup.context.memory) {}

  bool requires_order() const override { return true; }

  void consume(Batch& batch, Selection rows, Task& task) override {
    const StringSpan stored_rows = layout_.encode(batch, rows);
    batch.commit_rows();
    rows_.append(task, stored_rows);
  }

  // Pushes all rows to `setup.next`.
  void emit_rows(const OperatorSetup& setup) const {
    BatchEmitter emitter(setup);
    const auto emit_block = [&](Task& task, uint64_t /*first_index*/, StringSpan stored_rows) {
      emitter.emit_rows(layout_, stored_rows, task);
    };
    rows_.scan(setup.get_thread_count(), emit_block, emitter.start_run());
    emitter.add_warnings();
  }

 private:
  RowLayout layout_;
  RowStore rows_;
};

}  // namespace hiveless
