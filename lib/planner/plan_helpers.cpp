#include "planner/plan_helpers.hpp"

#include <algorithm>

namespace hiveless {
namespace {

ExpressionPtr ensure_type(ExpressionBuilder& builder, ExpressionPtr expression, LogicalType type) {
  return expression->type == type ? expression : builder.make_cast(std::move(expression), type);
}

}  // namespace

ExpressionPtr substitute_columns(const ExpressionPtr& expression, const ColumnSubstitutions& substitutions) {
  if (!expression) return nullptr;
  return replace_subexpressions(expression, [&](const ExpressionPtr& current) -> ExpressionPtr {
    if (!is_column_reference(current)) return nullptr;
    const auto substitution = substitutions.find(current->column_id);
    return substitution == substitutions.end() ? current : substitution->second;
  });
}

ColumnSubstitutions map_columns(std::span<const BoundColumn> from, std::span<const BoundColumn> to) {
  ColumnSubstitutions substitutions;
  for (size_t i = 0; i < from.size(); ++i) substitutions.emplace(from[i].id, make_column_reference(to[i]));
  return substitutions;
}

ColumnIdSet get_column_ids(std::span<const BoundColumn> columns) {
  ColumnIdSet ids;
  for (const BoundColumn& column : columns) ids.insert(column.id);
  return ids;
}

bool reads_any_column(const ExpressionPtr& expression, const ColumnIdSet& columns) {
  ColumnIdSet read_columns;
  collect_columns(expression, read_columns);
  return std::ranges::any_of(read_columns, [&](ColumnId id) { return columns.contains(id); });
}

bool reads_no_column(const ExpressionPtr& expression) {
  ColumnIdSet read_columns;
  collect_columns(expression, read_columns);
  return read_columns.empty();
}

BoundColumn create_result_column(const ExpressionPtr& expression, std::string name) {
  return create_column({std::move(name), expression->type});
}

BoundColumn create_bigint_column(std::string name) { return create_column({std::move(name), kBigintType}); }

ExpressionPtr make_bigint(ExpressionBuilder& builder, int64_t value) {
  return builder.make_cast(builder.make_integer(value), kBigintType);
}

ExpressionPtr make_typed_null(ExpressionBuilder& builder, LogicalType type) {
  return builder.make_cast(builder.make_null(), type);
}

ExpressionPtr make_comparison(ExpressionBuilder& builder, std::string symbol, ExpressionPtr left, ExpressionPtr right) {
  return builder.make(ExpressionKind::comparison, std::move(symbol), {std::move(left), std::move(right)});
}

ExpressionPtr make_negation(ExpressionBuilder& builder, ExpressionPtr condition) {
  return builder.make(ExpressionKind::logical_not, "", {std::move(condition)});
}

ExpressionPtr make_masked_value(ExpressionBuilder& builder, ExpressionPtr condition, const ExpressionPtr& value) {
  return ensure_type(
      builder, builder.make(ExpressionKind::searched_case, "", {std::move(condition), value, builder.make_null()}),
      value->type);
}

ExpressionPtr make_fallback_value(ExpressionBuilder& builder, const ExpressionPtr& value, ExpressionPtr fallback) {
  return ensure_type(builder, builder.make_call("coalesce", {value, std::move(fallback)}), value->type);
}

void ProjectionBuilder::pass_columns(std::span<const BoundColumn> columns) {
  for (const BoundColumn& column : columns) define_column(make_column_reference(column), column);
}

void ProjectionBuilder::define_column(ExpressionPtr expression, BoundColumn column) {
  expressions_.push_back(std::move(expression));
  columns_.push_back(std::move(column));
}

BoundColumn ProjectionBuilder::add_column(ExpressionPtr expression, std::string name) {
  BoundColumn column = create_result_column(expression, std::move(name));
  define_column(std::move(expression), column);
  return column;
}

PlanPtr ProjectionBuilder::build(PlanPtr input) && {
  return make_plan(ProjectNode{std::move(expressions_)}, {std::move(input)}, std::move(columns_));
}

PlanPtr make_single_row(ExpressionBuilder& builder) {
  return make_plan(ValuesNode{{{builder.make_boolean(true)}}}, {}, {create_column({"dummy", kBooleanType})});
}

PlanPtr add_filter(ExpressionBuilder& builder, PlanPtr input, Expressions conditions) {
  if (conditions.empty()) return input;
  return make_plan(FilterNode{builder.make_conjunction(std::move(conditions))}, {std::move(input)});
}

PlanPtr add_join(JoinNode join, PlanPtr left, PlanPtr right) {
  BoundColumns mark;
  if (join.kind == JoinKind::mark) mark.push_back(create_column({"has_match", kBooleanType}));
  return make_plan(std::move(join), {std::move(left), std::move(right)}, std::move(mark));
}

PlanPtr add_partition_row_numbers(ExpressionBuilder& builder, PlanPtr input, Expressions partition_keys,
                                  BoundColumn rank_column) {
  TopNNode top_n{std::move(partition_keys), {{builder.make_boolean(true)}}, kUnlimitedRank};
  return make_plan(std::move(top_n), {std::move(input)}, {std::move(rank_column)});
}

PlanPtr copy_columns(PlanPtr input) {
  ProjectNode project{make_column_references(input->columns)};
  BoundColumns columns = create_columns(get_schema(input->columns));
  return make_plan(std::move(project), {std::move(input)}, std::move(columns));
}

std::vector<JoinKey> make_null_safe_keys(std::span<const BoundColumn> left, std::span<const BoundColumn> right) {
  std::vector<JoinKey> keys;
  for (size_t i = 0; i < left.size(); ++i) {
    keys.push_back({make_column_reference(left[i]), make_column_reference(right[i]), /*is_null_safe=*/true});
  }
  return keys;
}

ExpressionPtr fill_empty_aggregate(ExpressionBuilder& builder, PlanPtr& plan, const BoundAggregate& aggregate,
                                   const BoundColumn& result) {
  ExpressionPtr value = make_column_reference(result);
  if (aggregate.name.contains("count")) return make_fallback_value(builder, value, make_bigint(builder, 0));
  if (!aggregate.name.starts_with("collect_")) return value;
  // There is no literal for an empty array, so it is the result of the aggregate for one NULL.
  BoundAggregate of_null = aggregate;
  of_null.arguments = {make_typed_null(builder, aggregate.arguments[0]->type)};
  const BoundColumn empty_array = create_column(result.field);
  plan = add_join({}, plan, make_plan(AggregateNode{{}, {of_null}}, {make_single_row(builder)}, {empty_array}));
  return make_fallback_value(builder, value, make_column_reference(empty_array));
}

}  // namespace hiveless
