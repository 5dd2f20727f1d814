#include "execution/aggregate/group_emitter.hpp"

namespace hiveless {

void emit_groups(AggregateHashTable& table, const GroupRowBuilder& build_rows, BatchEmitter& emitter,
                 const RowLayout& layout, size_t sort_bytes, size_t thread_count) {
  const auto emit_in_memory = [&](Task& task, const AggregateHashTable::Groups& groups, Arena& scratch) {
    emitter.emit(build_rows(task.worker, groups, scratch).batch, task);
  };
  if (table.finish_in_order(emit_in_memory, emitter.start_run())) return;

  Sorter sorter(sort_bytes, thread_count);
  table.finish([&](size_t worker, const AggregateHashTable::Groups& groups, Arena& scratch) {
    const GroupRows rows = build_rows(worker, groups, scratch);
    const StringSpan payloads = layout.encode(rows.batch, rows.batch.rows());
    for (size_t i = 0; i < payloads.size(); ++i) sorter.add(worker, kEmptyText, rows.ordinals[i], payloads[i]);
  });
  emitter.emit_sorted_rows(layout, sorter);
}

}  // namespace hiveless
