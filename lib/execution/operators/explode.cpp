// Emits a row for each entry of an array or map. The input columns are views, and text elements are not copied.
#include "execution/join/joined_batch.hpp"
#include "execution/operators/operators.hpp"
#include "expression/expression_compiler.hpp"
#include "vector/nested/nested_values.hpp"
#include "vector/projected_batch.hpp"
#include "vector/source_batch.hpp"

namespace hiveless {
namespace {

constexpr size_t kFillWidth = 8;

// May write kFillWidth more values than `count`, which avoids an unpredictable branch for short lists.
void fill_padded(uint32_t* to, size_t count, uint32_t value) {
  std::fill_n(to, kFillWidth, value);
  for (size_t i = kFillWidth; i < count; i += kFillWidth) std::fill_n(to + i, kFillWidth, value);
}

// Concatenates lists of elements. Successive lists are mostly adjacent in memory, and are then copied together or not
// at all.
class ElementConcatenator {
 public:
  explicit ElementConcatenator(std::string_view* buffer) : start_(buffer), end_(buffer) {}

  void append(StringSpan list) {
    if (list.data() != pending_end_ && !list.empty()) {
      copy_pending();
      pending_start_ = pending_end_ = list.data();
    }
    pending_end_ += list.size();
  }

  StringSpan finish() {
    if (end_ == start_) return {pending_start_, pending_end_};
    copy_pending();
    return {start_, end_};
  }

 private:
  void copy_pending() { end_ = std::copy(pending_start_, pending_end_, end_); }

  std::string_view* start_;
  std::string_view* end_;
  const std::string_view* pending_start_ = nullptr;
  const std::string_view* pending_end_ = nullptr;
};

class ExplodeOperator : public StreamingOperator {
 public:
  ExplodeOperator(const ExplodeNode& explode, const OperatorSetup& setup)
      : StreamingOperator(setup.next),
        is_outer_(explode.is_outer),
        child_count_(setup.node.get_defined_columns().size() - 1),
        schema_(get_schema(setup.node.columns)),
        input_schema_(get_schema(setup.get_input_columns())),
        compiler_(setup.get_input_columns()),
        collection_(compiler_.compile_root(explode.collection)),
        workers_(setup.get_thread_count()) {
    size_t next_source = 0;
    for (const BoundColumn& column : setup.node.columns) {
      const bool is_input = sources_.size() < input_schema_.size();
      const bool is_required = setup.required.contains(column.id);
      repeats_input_ = repeats_input_ || (is_input && is_required);
      sources_.push_back(is_input || is_required ? next_source++ : ProjectedBatch::kPrunedColumn);
    }
  }

  void consume(Batch& batch, Selection rows, Task& task) override {
    const Vector lists = compiler_.get_expression_set().evaluate(collection_, batch, rows);
    // --rejects can retry an input batch only until its first output batch has reached a stateful operator.
    const bool prefers_one_batch = requires_order() || batch.source().get_error_policy() == ErrorPolicy::reject;
    Worker& worker = workers_[task.worker];
    for (Cursor cursor;;) {
      worker.scratch.reset();
      const Entries entries = take_entries(batch, rows, lists, cursor, prefers_one_batch, worker.scratch);
      if (cursor.row_index == rows.size()) return emit_entries(batch, entries, worker, task);
      const bool had_more_batches = std::exchange(task.has_more_batches, true);
      emit_entries(batch, entries, worker, task);
      task.has_more_batches = had_more_batches;
      batch.throw_if_row_errors();
      throw_if_cancelled();
      if (is_satisfied()) cursor = {rows.size(), 0};
    }
  }

 private:
  struct alignas(64) Worker {
    Arena scratch;
    std::vector<uint32_t> all_rows;
  };

  // The next entry to emit.
  struct Cursor {
    size_t row_index = 0;
    size_t entry_index = 0;
  };

  // The rows of one output batch.
  struct Entries {
    size_t first_position;  // of the first entry in its collection
    std::span<const uint32_t> input_rows;
    StringSpan elements;  // of all children, interleaved
    uint8_t* is_missing;  // 1 in a row that stands for an empty collection
  };

  Entries take_entries(Batch& batch, Selection rows, const Vector& lists, Cursor& cursor, bool prefers_one_batch,
                       Arena& arena) const {
    static constexpr std::array kNullEntry{kNullText, kNullText};
    // A small batch stays in the CPU cache. The bytes are those of the repeated input rows.
    const size_t capacity = prefers_one_batch ? size_t{1} << 18 : size_t{1} << 11;
    size_t remaining_bytes = prefers_one_batch ? size_t{16} << 20 : size_t{1} << 20;
    const size_t first_position = cursor.entry_index;
    auto* const input_rows = arena.allocate_array<uint32_t>(capacity + kFillWidth).data();
    std::vector<size_t> missing_indices;
    ElementConcatenator elements(arena.allocate_array<std::string_view>(capacity * child_count_).data());
    const size_t shift = child_count_ - 1;
    size_t count = 0;
    auto [row_index, entry_index] = cursor;
    for (; row_index < rows.size() && count < capacity; ++row_index, entry_index = 0) {
      const uint32_t row = rows[row_index];
      StringSpan list = lists.get_list(row_index);
      if (list.empty() && is_outer_) [[unlikely]] {
        missing_indices.push_back(count);
        list = StringSpan(kNullEntry).first(child_count_);
      }
      const size_t remaining_count = (list.size() >> shift) - entry_index;
      size_t taken_count = std::min(remaining_count, capacity - count);
      if (repeats_input_ && taken_count > 1) {
        const size_t row_bytes = batch.source().get_raw_row(batch.get_source_row(row)).size() + 1;
        if (taken_count * row_bytes > remaining_bytes) taken_count = std::max<size_t>(remaining_bytes / row_bytes, 1);
        remaining_bytes -= std::min(remaining_bytes, taken_count * row_bytes);
      }
      elements.append({list.data() + (entry_index << shift), taken_count << shift});
      fill_padded(input_rows + count, taken_count, row);
      count += taken_count;
      entry_index += taken_count;
      if (taken_count < remaining_count) break;
    }
    cursor = {row_index, entry_index};
    uint8_t* const is_missing = arena.allocate_zeroed(count).data();
    for (const size_t index : missing_indices) is_missing[index] = 1;
    return {first_position, {input_rows, count}, elements.finish(), is_missing};
  }

  static Vector compute_positions(const Entries& entries, LogicalType type, Arena& arena) {
    const Selection rows = entries.input_rows;
    const Vector positions = allocate_vector(type, PhysicalType::decimal64, rows.size(), arena, entries.is_missing);
    auto position = static_cast<int64_t>(entries.first_position);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (i > 0) position = rows[i] == rows[i - 1] ? position + 1 : 0;
      positions.integers()[i] = position;
    }
    return positions;
  }

  StringSpan select_child(StringSpan elements, size_t child, Arena& arena) const {
    if (child_count_ == 1) return elements;
    const auto selected = arena.allocate_array<std::string_view>(elements.size() / child_count_);
    for (size_t i = 0; i < selected.size(); ++i) selected[i] = elements[i * child_count_ + child];
    return selected;
  }

  void emit_entries(Batch& batch, const Entries& entries, Worker& worker, Task& task) const {
    Arena& arena = worker.scratch;
    std::vector<Vector> computed;
    for (size_t column = input_schema_.size(); column < schema_.size(); ++column) {
      if (sources_[column] == ProjectedBatch::kPrunedColumn) continue;
      const LogicalType type = schema_[column].type;
      if (column == input_schema_.size()) {
        computed.push_back(compute_positions(entries, type, arena));
      } else {
        const size_t child = column - input_schema_.size() - 1;
        computed.push_back(decode_elements(type, select_child(entries.elements, child, arena), arena));
      }
    }
    const size_t row_count = entries.input_rows.size();
    while (worker.all_rows.size() < row_count) worker.all_rows.push_back(worker.all_rows.size());
    const Selection rows = Selection(worker.all_rows).first(row_count);
    JoinedBatch repeated(input_schema_, arena, batch, entries.input_rows, no_columns_, {});
    ProjectedBatch output(repeated, schema_, sources_, rows, std::move(computed));
    get_next().consume(output, rows, task);
  }

  bool is_outer_;
  bool repeats_input_ = false;
  size_t child_count_;
  Schema schema_;
  Schema input_schema_;
  RowLayout no_columns_{std::vector<RowLayout::StoredColumn>()};
  std::vector<size_t> sources_;
  ExpressionCompiler compiler_;
  const Node& collection_;
  std::vector<Worker> workers_;
};

}  // namespace

std::unique_ptr<Operator> make_operator(const ExplodeNode& explode, const OperatorSetup& setup) {
  return std::make_unique<ExplodeOperator>(explode, setup);
}

}  // namespace hiveless
