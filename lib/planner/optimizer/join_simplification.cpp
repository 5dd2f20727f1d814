#include "planner/optimizer/join_simplification.hpp"

#include <algorithm>

#include "planner/optimizer/join_keys.hpp"

namespace hiveless::optimizer {
namespace {

// Whether the predicates discard every row in which all of `columns` have the value `assumed`.
bool rejects_value(const Predicates& predicates, std::span<const BoundColumn> columns, Outcomes assumed) {
  if (predicates.empty()) return false;
  const ColumnIdSet ids = get_column_ids(columns);
  return std::ranges::any_of(predicates, [&](const Predicate& predicate) {
    return (get_outcomes(predicate.condition, ids, assumed) & kTrueOutcome) == 0;
  });
}

// Whether a predicate is `key is null` for a key of the right input, which is never NULL in a matched row.
bool rejects_matched_rows(Context& context, const PlanNode& node, const Predicates& predicates) {
  return std::ranges::any_of(predicates, [&](const Predicate& predicate) {
    if (!is_call_of(predicate.condition, "isnull")) return false;
    const ExpressionPtr& tested = predicate.condition->operands[0];
    JoinNode join = *node.get_if<JoinNode>();
    set_join_conditions(context.builder, join, split_conjuncts(join.residual), get_column_ids(node.inputs[0]->columns),
                        get_column_ids(node.inputs[1]->columns));
    return is_column_reference(tested) && std::ranges::any_of(join.keys, [&](const JoinKey& key) {
             return !key.is_null_safe && is_same_expression(key.right, tested);
           });
  });
}

PlanPtr change_join_kind(const PlanNode& node, JoinKind kind) {
  JoinNode join = *node.get_if<JoinNode>();
  join.kind = kind;
  return make_plan(std::move(join), node.inputs);
}

// `kind` is semi or anti. The columns that such a join does not output become constants.
PlanPtr convert_to_filtering_join(ExpressionBuilder& builder, const PlanNode& node, JoinKind kind) {
  const bool is_mark_join = node.get_if<JoinNode>()->kind == JoinKind::mark;
  ProjectionBuilder projection;
  projection.pass_columns(node.inputs[0]->columns);
  for (const BoundColumn& column : std::span(node.columns).subspan(node.inputs[0]->columns.size())) {
    projection.define_column(
        is_mark_join ? builder.make_boolean(kind == JoinKind::semi) : make_typed_null(builder, column.field.type),
        column);
  }
  return std::move(projection).build(change_join_kind(node, kind));
}

}  // namespace

PlanPtr simplify_join(Context& context, const PlanNode& join, const Predicates& predicates) {
  const JoinNode& operation = *join.get_if<JoinNode>();
  const auto rejects_padding = [&](size_t index) {
    return rejects_value(predicates, join.inputs[index]->columns, kNullOutcome);
  };
  const auto mirror = [&] { return make_plan(mirror_join(operation), {join.inputs[1], join.inputs[0]}); };
  switch (operation.kind) {
    case JoinKind::right:
      if (rejects_padding(0)) return change_join_kind(join, JoinKind::inner);
      return mirror();
    case JoinKind::right_semi:
    case JoinKind::right_anti:
      return mirror();
    case JoinKind::full:
      if (rejects_padding(0)) return change_join_kind(join, JoinKind::left);
      return rejects_padding(1) ? change_join_kind(join, JoinKind::right) : nullptr;
    case JoinKind::left:
      if (rejects_padding(1)) return change_join_kind(join, JoinKind::inner);
      if (!rejects_matched_rows(context, join, predicates)) return nullptr;
      try {
        return convert_to_filtering_join(context.builder, join, JoinKind::anti);
      } catch (const UsageError&) {
        return nullptr;  // a column's type has no NULL literal
      }
    case JoinKind::mark:
      for (const auto& [value, kind] :
           {std::pair{kFalseOutcome, JoinKind::semi}, std::pair{kTrueOutcome, JoinKind::anti}}) {
        if (!rejects_value(predicates, join.get_defined_columns(), value)) continue;
        return convert_to_filtering_join(context.builder, join, kind);
      }
      return nullptr;
    default:
      return nullptr;
  }
}

}  // namespace hiveless::optimizer
