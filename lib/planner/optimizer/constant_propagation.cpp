#include "planner/optimizer/constant_propagation.hpp"

#include <algorithm>

#include "planner/optimizer/join_keys.hpp"

namespace hiveless::optimizer {
namespace {

bool compares_column_with_constants(const ExpressionPtr& condition, ColumnId column) {
  const bool is_comparison = condition->kind == ExpressionKind::comparison ||
                             condition->kind == ExpressionKind::in_list || condition->kind == ExpressionKind::between;
  // An inequality removes too few rows to pay for its evaluation.
  if (!is_comparison || condition->name == "<>" || condition->name == "!=") return false;
  const auto is_column = [&](const ExpressionPtr& operand) {
    return is_column_reference(operand) && operand->column_id == column;
  };
  return std::ranges::any_of(condition->operands, is_column) &&
         std::ranges::all_of(condition->operands,
                             [&](const ExpressionPtr& operand) { return is_column(operand) || is_constant(operand); });
}

// Follows a column one node down and updates `column` to its id there. Returns null where `node` computes it. An outer
// join may add NULLs on the way, but those match no key.
const PlanNode* find_column_source(const PlanNode& node, ColumnId& column) {
  if (holds_any_of<ProjectNode, AggregateNode>(node.operation)) {
    const ExpressionPtr definition = get_column_definitions(node)[column];
    if (!definition || !is_column_reference(definition)) return nullptr;
    column = definition->column_id;
    return node.inputs[0].get();
  }
  if (const auto* join = node.get_if<JoinNode>(); join != nullptr && !join->merged_columns.empty()) return nullptr;
  if (node.passed_column_count == 0) return nullptr;
  const auto input = std::ranges::find_if(node.inputs, [&](const PlanPtr& candidate) {
    return std::ranges::contains(candidate->columns, column, &BoundColumn::id);
  });
  return input == node.inputs.end() ? nullptr : input->get();
}

}  // namespace

Expressions transfer_constant_conditions(Context& context, const JoinNode& join, size_t source_index,
                                         const PlanNode& source, const Expressions& pending) {
  constexpr size_t kMaxTransferredConditions = 8;
  Expressions transferred;
  for (const JoinKey& key : join.keys) {
    const ExpressionPtr& from = source_index == 0 ? key.left : key.right;
    const ExpressionPtr& to = source_index == 0 ? key.right : key.left;
    if (key.is_null_safe || !is_column_reference(from) || !has_exact_equality(from->type, to->type)) continue;
    ColumnId column = from->column_id;
    const auto transfer = [&](const Expressions& conditions) {
      for (const ExpressionPtr& condition : conditions) {
        if (transferred.size() == kMaxTransferredConditions) return;
        if (!compares_column_with_constants(condition, column)) continue;
        ExpressionPtr copy = substitute_columns(condition, {{column, to}});
        const bool is_known = std::ranges::any_of(transferred, std::bind_front(is_same_expression, copy));
        if (!is_known && !can_fail(copy, context.error_policy)) transferred.push_back(std::move(copy));
      }
    };
    transfer(pending);
    for (const PlanNode* node = &source; node != nullptr; node = find_column_source(*node, column)) {
      if (const auto* filter = node->get_if<FilterNode>()) transfer(split_conjuncts(filter->condition));
    }
  }
  return transferred;
}

}  // namespace hiveless::optimizer
