#include "functions/kernel/expression_set.hpp"

#include <numeric>

#include "common/format.hpp"
#include "common/limits.hpp"
#include "vector/conversion.hpp"

namespace hiveless {
namespace {

// A level of nesting may take several nodes, such as conversions. Items that build on each other add up.
constexpr size_t kMaxNodeDepth = 6 * kMaxNesting;

const Schema kNoColumns;

template <typename T>
void append_bytes(std::string& key, T value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string make_node_key(std::string_view operation, const Node& node) {
  const LogicalType type = node.type;
  std::string key;
  append_bytes(key, std::array<uint32_t, 6>{std::to_underlying(type.id), type.bits, type.scale, type.length,
                                            type.fixed_width, type.children_id});
  append_bytes(key, node.operands.size());
  for (const Node* operand : node.operands) append_bytes(key, operand->id);
  return key.append(operation);
}

StringSpan copy_cells(StringSpan cells, Arena& arena) {
  const auto copies = arena.allocate_array<std::string_view>(cells.size());
  std::transform(cells.begin(), cells.end(), copies.begin(),
                 [&](std::string_view cell) { return is_null_text(cell) ? cell : arena.copy(cell); });
  return copies;
}

// Returns a deep copy. `all` is the identity selection.
Vector copy_vector(const Vector& column, Selection all, Arena& arena) {
  Vector copy = gather_values(column, all, arena);
  if (copy.physical_type == PhysicalType::text) copy.text = copy_cells(copy.text, arena);
  for (size_t i = 0; copy.physical_type == PhysicalType::list && i < copy.size; ++i)
    copy.lists()[i] = copy_cells(copy.lists()[i], arena);
  return copy;
}

}  // namespace

ExpressionSet::ExpressionSet() {
  constants_.reset(kNoColumns, ErrorPolicy::stop);
  constants_.set_size(1);
}

const Node& ExpressionSet::column(size_t index, const Field& field) {
  Node node;
  node.type = field.type;
  node.label = copy_string(field.name.empty() ? "?" : field.name);
  node.column = index;
  node.compute = [](KernelContext& call) { return call.evaluation.batch.get_vector(*call.node.column, call.rows); };
  return add(format_text("column {}", index), std::move(node));
}

const Node& ExpressionSet::add_constant(std::string_view operation, const Vector& value) {
  Node node;
  node.type = value.type;
  node.constant = value;
  node.is_untyped_null = operation == "untyped";
  return add(operation, std::move(node));
}

const Node& ExpressionSet::null() { return add_constant("untyped", make_null_vector(kStringType, 1, arena())); }
const Node& ExpressionSet::null(LogicalType type) { return add_constant("null", make_null_vector(type, 1, arena())); }
const Node& ExpressionSet::boolean(bool value) { return number(kBooleanType, make_exact_number(value ? 1 : 0)); }

const Node& ExpressionSet::string(std::string_view value) {
  return add_constant(format_text("'{}", value),
                      make_text_vector(make_filled_array(1, copy_string(value), arena()), kStringType));
}

const Node& ExpressionSet::number(LogicalType type, const Number& value) {
  const Vector column = allocate_vector(type, PhysicalType::number, 1, arena());
  column.numbers()[0] = normalize_number(value);
  std::string operation = "number ";
  append_bytes(operation, value.digits);
  append_bytes(operation, value.real);
  append_bytes(operation, value.scale);
  return add_constant(operation, compact_vector(column, arena()));
}

const Node& ExpressionSet::add(std::string_view operation, LogicalType type, Nodes operands, ValueKernel compute) {
  Node node;
  node.type = type;
  node.operands = std::move(operands);
  node.compute = std::move(compute);
  return add(operation, std::move(node));
}

const Node& ExpressionSet::add_condition(std::string_view operation, Nodes operands, PredicateKernel decide) {
  Node node;
  node.type = kBooleanType;
  node.operands = std::move(operands);
  node.decide = std::move(decide);
  return add(operation, std::move(node));
}

const Node& ExpressionSet::add(std::string_view operation, Node node) {
  std::string key = make_node_key(operation, node);
  if (const auto known = nodes_by_key_.find(key); known != nodes_by_key_.end()) return *known->second;
  node.id = nodes_.size();
  if (node.label.empty()) node.label = label;
  fold(node);
  for (const Node* operand : node.operands) node.depth = std::max(node.depth, use(*operand).depth + 1);
  if (node.depth > kMaxNodeDepth)
    throw UsageError(format_text("the expression is nested more than {} deep", kMaxNesting));
  computed_nodes_ += node.operands.size();
  return *nodes_by_key_.emplace(std::move(key), &nodes_.emplace_back(std::move(node))).first->second;
}

// A constant that is a row error is not folded, so that conditions and the error policy apply to it.
void ExpressionSet::fold(Node& node) {
  const auto is_constant = [](const Node* operand) { return operand->constant.has_value(); };
  if (node.operands.empty() || !std::all_of(node.operands.begin(), node.operands.end(), is_constant)) return;
  const Vector value = EvaluationContext(constants_, arena(), 0).value(node, constants_.rows());
  if (!constants_.get_failed_rows().empty()) return constants_.get_failed_rows().clear();
  node.constant = value;
  node.operands.clear();
  node.decide = nullptr;
  node.is_choice = false;
}

const Node& ExpressionSet::use(const Node& node) {
  if (++node.uses == 2 && !node.constant) node.slot = slots_++;
  return node;
}

// Every node takes memory for every row, so a large set evaluates a batch in slices.
size_t ExpressionSet::get_slice_row_count() const {
  constexpr size_t kSmallExpressionSet = 256;
  constexpr size_t kMaxSliceValues = size_t{1} << 19;
  return computed_nodes_ <= kSmallExpressionSet ? SIZE_MAX : std::max<size_t>(kMaxSliceValues / computed_nodes_, 8);
}

Vector ExpressionSet::evaluate(const Node& node, Batch& batch, Selection rows) const {
  return evaluate(Nodes{&node}, batch, rows)[0];
}

std::vector<Vector> ExpressionSet::evaluate(const Nodes& nodes, Batch& batch, Selection rows) const {
  std::vector<Vector> columns;
  columns.reserve(nodes.size());
  const size_t step = get_slice_row_count();
  if (rows.size() <= step) {
    EvaluationContext evaluation(batch, batch.arena(), slots_);
    for (const Node* node : nodes) columns.push_back(evaluation.value(*node, rows));
    return columns;
  }
  const auto positions = batch.arena().allocate_array<uint32_t>(rows.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::vector<std::vector<VectorSlice>> slices(nodes.size());
  Arena scratch;
  for (size_t first = 0; first < rows.size(); first += step) {
    const size_t count = std::min(step, rows.size() - first);
    EvaluationContext evaluation(batch, scratch, slots_);
    for (size_t i = 0; i < nodes.size(); ++i) {
      const Vector slice = evaluation.value(*nodes[i], rows.subspan(first, count));
      slices[i].push_back({copy_vector(slice, positions.first(count), batch.arena()), positions.subspan(first, count)});
    }
    scratch.reset();
  }
  for (size_t i = 0; i < nodes.size(); ++i) {
    columns.push_back(scatter_values(nodes[i]->type, rows.size(), slices[i], batch.arena()));
  }
  return columns;
}

Selection ExpressionSet::select(const Nodes& conditions, Batch& batch, Selection rows) const {
  const auto apply_conditions = [&](Selection selected_rows, Arena& arena) {
    EvaluationContext evaluation(batch, arena, slots_);
    for (const Node* condition : conditions)
      selected_rows = filter_selection(selected_rows, evaluation.test(*condition, selected_rows), kTrue, true, arena);
    return selected_rows;
  };
  const size_t step = get_slice_row_count();
  if (rows.size() <= step) return apply_conditions(rows, batch.arena());
  const auto selected = batch.arena().allocate_array<uint32_t>(rows.size());
  auto end = selected.begin();
  Arena scratch;
  for (size_t first = 0; first < rows.size(); first += step) {
    const Selection kept = apply_conditions(rows.subspan(first, std::min(step, rows.size() - first)), scratch);
    end = std::copy(kept.begin(), kept.end(), end);
    scratch.reset();
  }
  return {selected.begin(), end};
}

}  // namespace hiveless
