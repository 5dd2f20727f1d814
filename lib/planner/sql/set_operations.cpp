// UNION, INTERSECT and EXCEPT.
#include "common/format.hpp"
#include "planner/plan_helpers.hpp"
#include "planner/sql/statement_binder.hpp"

namespace hiveless::sql {
namespace {

PlanPtr remove_duplicates(PlanPtr input) {
  DistinctNode distinct{make_column_references(input->columns)};
  return make_plan(std::move(distinct), {std::move(input)});
}

// `kind` is semi for INTERSECT ALL and anti for EXCEPT ALL: the nth copy of a row matches if `right` has n or more.
PlanPtr match_duplicates(ExpressionBuilder& builder, JoinKind kind, const PlanPtr& left, const PlanPtr& right) {
  const BoundColumn copy_number = create_bigint_column("copy_number");
  const BoundColumn copy_count = create_bigint_column("copy_count");
  DistinctNode count_copies{.keys = make_column_references(right->columns), .appends_count = true};
  JoinNode join{kind, make_null_safe_keys(left->columns, right->columns),
                make_comparison(builder, "<=", make_column_reference(copy_number), make_column_reference(copy_count))};
  PlanPtr matches = add_join(
      std::move(join), add_partition_row_numbers(builder, left, make_column_references(left->columns), copy_number),
      make_plan(std::move(count_copies), {right}, {copy_count}));
  return make_column_projection(std::move(matches), left->columns);
}

// The inputs have equal types.
PlanPtr combine_inputs(ExpressionBuilder& builder, const ast::SetOperation& operation, std::vector<PlanPtr> inputs) {
  PlanPtr result = inputs[0];
  if (operation.set_operator == ast::SetOperator::set_union) {
    result = make_plan(UnionAllNode{}, std::move(inputs), create_columns(get_schema(result->columns)));
  } else {
    const JoinKind kind = operation.set_operator == ast::SetOperator::intersect ? JoinKind::semi : JoinKind::anti;
    for (const PlanPtr& right : std::span(inputs).subspan(1)) {
      result = operation.all ? match_duplicates(builder, kind, result, right)
                             : add_join({kind, make_null_safe_keys(result->columns, right->columns)}, result, right);
    }
  }
  return operation.all ? result : remove_duplicates(result);
}

}  // namespace

Relation StatementBinder::bind_set_operation(const ast::SetOperation& operation, Environment environment) {
  std::vector<Relation> inputs;
  for (const ast::Query& query : operation.inputs) {
    const size_t column_count = inputs.emplace_back(bind_query(query, environment)).plan->columns.size();
    if (column_count == inputs[0].plan->columns.size()) continue;
    throw_at(query.source, format_text("this query has {} columns, but the first query of the set operation has {}",
                                       column_count, inputs[0].plan->columns.size()));
  }
  std::vector<ProjectionBuilder> projections(inputs.size());
  Expressions typed_values;
  for (size_t index = 0; index < inputs[0].plan->columns.size(); ++index) {
    const std::string& name = inputs[0].scope.get_columns()[index].name;
    Expressions values;
    typed_values.push_back(builder_.make_null());
    for (const Relation& input : inputs) {
      values.push_back(input.scope.get_columns()[index].value);
      if (is_column_reference(values.back())) typed_values.back() = values.back();
    }
    builder_.set_label(name);
    try {
      const LogicalType type = semantics_.get_common_type(values);
      for (size_t i = 0; i < inputs.size(); ++i) projections[i].add_column(semantics_.make_cast(values[i], type), name);
    } catch (const UsageError& error) {
      throw_at(operation.inputs.back().source,
               format_text("column {} of the set operation: {}", index + 1, error.what()));
    }
  }
  std::vector<PlanPtr> plans;
  for (size_t i = 0; i < inputs.size(); ++i) plans.push_back(std::move(projections[i]).build(inputs[i].plan));
  const PlanPtr plan = combine_inputs(builder_, operation, std::move(plans));
  std::vector<ScopeColumn> columns;
  for (size_t i = 0; i < typed_values.size(); ++i)
    columns.push_back(make_scope_column(plan->columns[i], typed_values[i]));
  return {plan, Scope(std::move(columns))};
}

}  // namespace hiveless::sql
