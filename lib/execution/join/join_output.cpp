#include "execution/join/join_output.hpp"

#include <algorithm>

#include "execution/batch_emitter.hpp"
#include "execution/join/joined_batch.hpp"

namespace hiveless {
namespace {

BoundColumns concatenate_columns(BoundColumns left, const BoundColumns& right) {
  left.append_range(right);
  return left;
}

// Presents build rows under the join's output columns, with NULL for the left columns that they do not fill.
class UnmatchedRowPadder : public StreamingOperator {
 public:
  UnmatchedRowPadder(const JoinNode& join, const OperatorSetup& setup)
      : StreamingOperator(setup.next), schema_(get_schema(setup.node.columns)) {
    const BoundColumns& right = setup.get_input_columns(1);
    std::unordered_map<ColumnId, size_t> right_indices;
    for (size_t index = 0; index < right.size(); ++index) right_indices[right[index].id] = index;
    for (const auto& [left_id, right_id] : join.merged_columns) right_indices[left_id] = right_indices.at(right_id);
    for (const BoundColumn& column : setup.node.columns) {
      if (const auto found = right_indices.find(column.id); found != right_indices.end()) {
        sources_.push_back(found->second);
      } else if (setup.required.contains(column.id)) {
        sources_.push_back(right.size() + null_columns_.size());
        null_columns_.push_back(&column);
      } else {
        sources_.push_back(ProjectedBatch::kPrunedColumn);
      }
    }
  }

  void consume(Batch& batch, Selection rows, Task& task) override {
    Arena& arena = batch.arena();
    std::vector<Vector> nulls;
    for (const BoundColumn* column : null_columns_) {
      const LogicalType type = column->field.type;
      nulls.push_back(type.id == TypeId::encoded_text
                          ? make_text_vector(make_filled_array(rows.size(), arena.copy(column->null_text), arena), type)
                          : make_null_vector(type, rows.size(), arena));
    }
    ProjectedBatch padded(batch, schema_, sources_, rows, std::move(nulls));
    get_next().consume(padded, rows, task);
  }

 private:
  Schema schema_;
  std::vector<size_t> sources_;
  std::vector<const BoundColumn*> null_columns_;
};

}  // namespace

JoinOutput::JoinOutput(const JoinNode& join, const OperatorSetup& setup, const JoinBuild& build)
    : join_(join),
      setup_(setup),
      build_(build),
      mode_(join),
      joined_columns_(concatenate_columns(setup.get_input_columns(0), setup.get_input_columns(1))),
      joined_schema_(get_schema(joined_columns_)),
      output_schema_(get_schema(setup.node.columns)),
      compiler_(joined_columns_),
      residual_(compiler_.compile_condition(join.residual)),
      workers_(setup.get_thread_count()) {
  for (size_t index = 0; index < setup.node.passed_column_count; ++index) output_sources_.push_back(index);
  if (join.kind == JoinKind::mark) output_sources_.push_back(joined_columns_.size());
}

void JoinOutput::start() {
  if (!mode_.tracks_build_matches) return;
  matched_build_rows_ = std::vector<std::atomic<uint64_t>>(build_.get_all_rows()->get_row_count() / 64 + 1);
}

void JoinOutput::emit_entries(Batch& probe, std::span<const uint32_t> probe_rows, StringSpan build_rows, Task& task) {
  Worker& worker = workers_[task.worker];
  Arena& scratch = worker.scratch;
  scratch.reset();
  StringSpan payloads = build_rows;
  if (mode_.tracks_build_matches) {
    const auto without_indices = scratch.allocate_array<std::string_view>(build_rows.size());
    std::ranges::transform(build_rows, without_indices.begin(),
                           [](std::string_view row) { return row.empty() ? row : drop_suffix(row, sizeof(uint64_t)); });
    payloads = without_indices;
  }
  JoinedBatch joined(joined_schema_, scratch, probe, probe_rows, build_.get_layout(), payloads);
  if (mode_.outputs_pairs && !mode_.tracks_build_matches && residual_.empty()) {
    while (worker.all_rows.size() < build_rows.size()) worker.all_rows.push_back(worker.all_rows.size());
    return setup_.next.consume(joined, Selection(worker.all_rows).first(build_rows.size()), task);
  }
  const auto is_match = scratch.allocate_array<uint8_t>(build_rows.size());
  const Selection rows = select_output_rows(joined, build_rows, is_match, worker);
  if (mode_.tracks_build_matches) mark_matched_build_rows(build_rows, is_match);
  if (!mode_.outputs_probe_rows) return;
  if (mode_.outputs_pairs) return setup_.next.consume(joined, rows, task);

  std::vector<Vector> marks;
  if (join_.kind == JoinKind::mark) {
    marks.push_back(allocate_vector(kBooleanType, PhysicalType::decimal64, rows.size(), scratch));
    for (size_t i = 0; i < rows.size(); ++i) marks[0].integers()[i] = is_match[rows[i]];
  }
  ProjectedBatch left_columns(joined, output_schema_, output_sources_, rows, std::move(marks));
  setup_.next.consume(left_columns, rows, task);
}

// Sets is_match[i] if entry i is a match or, for the entry that ends a probe row, if that row had one.
Selection JoinOutput::select_output_rows(Batch& joined, StringSpan build_rows, std::span<uint8_t> is_match,
                                         Worker& worker) const {
  Arena& scratch = worker.scratch;
  const auto rows = scratch.allocate_array<uint32_t>(build_rows.size());
  for (uint32_t i = 0; i < rows.size(); ++i) {
    rows[i] = i;
    is_match[i] = build_rows[i].data() != nullptr ? 1 : 0;
  }
  if (residual_.empty()) return rows;

  const Selection matches =
      compiler_.get_expression_set().select(residual_, joined, filter_by_mask(Selection(rows), is_match, scratch));
  std::ranges::fill(is_match, 0);
  for (const uint32_t row : matches) is_match[row] = 1;
  if (!mode_.reports_row_ends) return matches;

  size_t count = 0;
  for (uint32_t i = 0; i < build_rows.size(); ++i) {
    bool is_output = false;
    if (build_rows[i].data() != nullptr) {
      worker.has_match |= is_match[i] != 0;
      is_output = is_match[i] != 0 && mode_.outputs_pairs;
    } else {
      const bool has_match = std::exchange(worker.has_match, false);
      is_match[i] = has_match ? 1 : 0;
      is_output = join_.kind == JoinKind::mark || has_match == (join_.kind == JoinKind::semi);
    }
    rows[count] = i;
    count += is_output ? 1 : 0;
  }
  return rows.first(count);
}

void JoinOutput::mark_matched_build_rows(StringSpan indexed_rows, std::span<const uint8_t> is_match) {
  for (size_t i = 0; i < indexed_rows.size(); ++i) {
    if (is_match[i] == 0 || indexed_rows[i].empty()) continue;
    const auto index = load<uint64_t>(indexed_rows[i].end() - sizeof(uint64_t));
    std::atomic<uint64_t>& word = matched_build_rows_[index / 64];
    const uint64_t bit = uint64_t{1} << index % 64;
    // Testing first keeps the cache line shared between cores.
    if ((word.load(std::memory_order_relaxed) & bit) == 0) word.fetch_or(bit, std::memory_order_relaxed);
  }
}

void JoinOutput::emit_build_rows() {
  if (!mode_.tracks_build_matches || setup_.next.is_satisfied()) return;
  UnmatchedRowPadder padder(join_, setup_);
  BatchEmitter emitter(setup_, setup_.get_input_columns(1), padder);
  const auto emit_block = [&](Task& task, uint64_t first_index, StringSpan stored_rows) {
    Arena& scratch = workers_[task.worker].scratch;
    scratch.reset();
    const auto is_output = scratch.allocate_array<uint8_t>(stored_rows.size());
    for (uint64_t i = 0, index = first_index; i < stored_rows.size(); ++i, ++index) {
      const bool is_matched = (matched_build_rows_[index / 64].load(std::memory_order_relaxed) >> index % 64 & 1) != 0;
      is_output[i] = is_matched == (join_.kind == JoinKind::right_semi) ? 1 : 0;
    }
    emitter.emit_rows(build_.get_layout(), filter_by_mask(stored_rows, is_output, scratch), task);
  };
  build_.get_all_rows()->scan(setup_.get_thread_count(), emit_block, emitter.start_run());
  emitter.add_warnings();
}

}  // namespace hiveless
