#include "expression/partition_pruner.hpp"

#include <algorithm>

#include "expression/expression_compiler.hpp"
#include "vector/null_marker.hpp"

namespace hiveless {

// The ANDs, ORs and NOTs of a condition, down to the parts that use only known columns.
struct PartialCondition {
  ExpressionKind kind;
  const Node* known = nullptr;
  std::vector<PartialCondition> operands;

  PartialCondition(const ExpressionPtr& condition, const ColumnIdSet& known_ids, ExpressionCompiler& compiler)
      : kind(condition->kind) {
    const bool is_conversion = condition->operands.size() == 1 && condition->operands[0]->type.id != TypeId::boolean;
    if (kind >= ExpressionKind::logical_and && kind <= ExpressionKind::logical_not && !is_conversion) {
      for (const ExpressionPtr& operand : condition->operands) operands.emplace_back(operand, known_ids, compiler);
      return;
    }
    ColumnIdSet used;
    collect_columns(condition, used);
    const bool is_known = std::ranges::all_of(used, [&](ColumnId id) { return known_ids.contains(id); });
    if (is_known) known = compiler.compile_condition(condition).at(0);
  }

  bool may_equal(bool expected, const ExpressionSet& expressions, SourceBatch& batch) const {
    if (known != nullptr) {
      const Vector value = expressions.evaluate(*known, batch, batch.rows());
      return !value.is_null(0) && (value.integers()[0] != 0) == expected;
    }
    if (operands.empty()) return true;
    if (kind == ExpressionKind::logical_not) return operands[0].may_equal(!expected, expressions, batch);
    const auto may_match = [&](const PartialCondition& each) { return each.may_equal(expected, expressions, batch); };
    return (kind == ExpressionKind::logical_and) == expected ? std::ranges::all_of(operands, may_match)
                                                             : std::ranges::any_of(operands, may_match);
  }
};

namespace {

ColumnIdSet get_column_ids(const BoundColumns& columns) {
  ColumnIdSet ids;
  for (const BoundColumn& column : columns) ids.insert(column.id);
  return ids;
}

}  // namespace

struct PartitionPruner::Compiled {
  Compiled(const ExpressionPtr& expression, const BoundColumns& known_columns)
      : schema(get_schema(known_columns)),
        compiler(known_columns),
        condition(expression, get_column_ids(known_columns), compiler) {}

  Schema schema;
  ExpressionCompiler compiler;
  PartialCondition condition;
};

PartitionPruner::PartitionPruner(const ExpressionPtr& condition, const BoundColumns& known_columns)
    : compiled_(std::make_shared<Compiled>(condition, known_columns)) {}

bool PartitionPruner::operator()(StringSpan values) const {
  MemoryBatch batch;
  batch.reset(compiled_->schema, ErrorPolicy::stop);
  batch.set_size(1);
  Arena& arena = batch.arena();
  for (const std::string_view value : values) {
    batch.columns.push_back(mask_null_markers(make_filled_array(1, arena.copy(value), arena), {}, arena));
  }
  // An invalid value is left for the scan to report.
  return compiled_->condition.may_equal(true, compiled_->compiler.get_expression_set(), batch) ||
         batch.has_pending_errors();
}

}  // namespace hiveless
