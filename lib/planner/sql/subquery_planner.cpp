#include "planner/sql/subquery_planner.hpp"

namespace hiveless::sql {
namespace {

// Whether the operation outputs rows exactly if its input has any.
bool preserves_existence(const PlanNode& node) {
  const auto* limit = node.get_if<LimitNode>();
  return node.get_if<ProjectNode>() != nullptr || node.get_if<SortNode>() != nullptr ||
         node.get_if<DistinctNode>() != nullptr || (limit != nullptr && limit->count > 0 && limit->offset == 0);
}

bool has_at_most_one_row(const PlanNode& root) {
  for (const PlanNode* node = &root;; node = node->inputs[0].get()) {
    if (const auto* values = node->get_if<ValuesNode>()) return values->rows.size() <= 1;
    if (const auto* limit = node->get_if<LimitNode>()) return limit->count <= 1;
    if (node->get_if<ProjectNode>() == nullptr && node->get_if<FilterNode>() == nullptr) return false;
  }
}

}  // namespace

ExpressionPtr SubqueryPlanner::plan_scalar() {
  if (ExpressionPtr has_row = join_single_row()) {
    if (has_row->kind == ExpressionKind::boolean_literal && has_row->name == "true") return subquery_.values[0];
    return make_masked_value(builder_, std::move(has_row), subquery_.values[0]);
  }
  if (has_at_most_one_row(*subquery_.plan)) {
    join_to_outer(JoinKind::left, decorrelate(subquery_.plan));
    return subquery_.values[0];
  }
  const BoundColumn row_count = create_bigint_column("row_count");
  DistinctNode first_row{.keys = {builder_.make_boolean(true)}, .appends_count = true};
  join_to_outer(JoinKind::left, decorrelate(make_plan(std::move(first_row), {subquery_.plan}, {row_count})));
  return make_masked_value(builder_, builder_.make_call("sq_count_check", {make_column_reference(row_count)}),
                           subquery_.values[0]);
}

ExpressionPtr SubqueryPlanner::plan_exists() {
  ExpressionPtr has_row = join_single_row();
  return has_row ? has_row : join_existence(JoinKind::mark);
}

void SubqueryPlanner::filter_exists(bool is_negated) {
  if (const ExpressionPtr has_row = join_single_row()) {
    outer_ = add_filter(builder_, outer_, {is_negated ? make_negation(builder_, has_row) : has_row});
  } else {
    join_existence(is_negated ? JoinKind::anti : JoinKind::semi);
  }
}

ExpressionPtr SubqueryPlanner::plan_any(const QuantifiedComparison& comparison) {
  if (const ExpressionPtr has_row = join_single_row()) {
    return builder_.make_conjunction({has_row, compare_values(comparison, subquery_.values)});
  }
  if (subquery_.outer_columns.empty() && comparison.operands.size() == 1) return plan_uncorrelated_any(comparison);

  DecorrelatedPlan inner = decorrelate(subquery_.plan);
  const PlanPtr rows = make_plan(MaterializeNode{}, {inner.plan});
  inner.plan = make_column_projection(rows, rows->columns);
  ExpressionPtr is_true = join_comparison(JoinKind::mark, inner, comparison);

  inner.plan = copy_columns(rows);
  inner.conditions.push_back(builder_.make_call("isnull", {compare_values(comparison, subquery_.values)}));
  const ColumnSubstitutions copies = map_columns(rows->columns, inner.plan->columns);
  for (ExpressionPtr& condition : inner.conditions) condition = substitute_columns(condition, copies);
  for (JoinKey& key : inner.keys) key.right = substitute_columns(key.right, copies);
  return make_three_valued(std::move(is_true), join_to_outer(JoinKind::mark, std::move(inner)));
}

void SubqueryPlanner::filter_any(const QuantifiedComparison& comparison) {
  if (const ExpressionPtr has_row = join_single_row()) {
    outer_ = add_filter(builder_, outer_, {has_row, compare_values(comparison, subquery_.values)});
  } else if (comparison.symbol != "=" && subquery_.outer_columns.empty()) {
    const ExpressionPtr condition = plan_uncorrelated_any(comparison);
    outer_ = add_filter(builder_, outer_, {condition});
  } else {
    join_comparison(JoinKind::semi, decorrelate(subquery_.plan), comparison);
  }
}

ExpressionPtr SubqueryPlanner::join_single_row() {
  std::vector<const PlanNode*> ancestors;
  PlanPtr root = subquery_.plan;
  for (; preserves_existence(*root) || root->get_if<FilterNode>() != nullptr; root = root->inputs[0]) {
    ancestors.push_back(root.get());
  }
  const auto* aggregate = root->get_if<AggregateNode>();
  if (aggregate == nullptr || !aggregate->keys.empty()) return nullptr;

  ColumnSubstitutions values;
  if (Correlation(subquery_.outer_columns, nullptr).is_correlated(root)) {
    join_to_outer(JoinKind::left, decorrelate(root, root.get()));
    for (size_t i = 0; i < root->columns.size(); ++i) {
      values[root->columns[i].id] = fill_empty_aggregate(builder_, outer_, aggregate->aggregates[i], root->columns[i]);
    }
  } else {
    join_to_outer(JoinKind::inner, {root});
  }
  Expressions conditions;
  for (; !ancestors.empty(); ancestors.pop_back()) {
    const PlanNode& node = *ancestors.back();
    if (const auto* filter = node.get_if<FilterNode>()) {
      conditions.push_back(substitute_columns(filter->condition, values));
    } else if (const auto* project = node.get_if<ProjectNode>()) {
      for (size_t i = 0; i < node.columns.size(); ++i) {
        values[node.columns[i].id] = substitute_columns(project->expressions[i], values);
      }
    }
  }
  for (ExpressionPtr& value : subquery_.values) value = substitute_columns(value, values);
  if (conditions.empty()) return builder_.make_boolean(true);
  return make_fallback_value(builder_, builder_.make_conjunction(std::move(conditions)), builder_.make_boolean(false));
}

DecorrelatedPlan SubqueryPlanner::decorrelate(const PlanPtr& plan, const PlanNode* grouped_root) {
  Correlation correlation(subquery_.outer_columns, grouped_root);
  std::optional<DecorrelatedPlan> result = pull_up_predicates(builder_, correlation, plan);
  return result ? std::move(*result) : push_down_domain(builder_, correlation, outer_, plan);
}

ExpressionPtr SubqueryPlanner::join_to_outer(JoinKind kind, DecorrelatedPlan inner) {
  JoinNode join{kind, std::move(inner.keys), builder_.make_conjunction(std::move(inner.conditions))};
  outer_ = add_join(std::move(join), outer_, std::move(inner.plan));
  return kind == JoinKind::mark ? make_column_reference(outer_->columns.back()) : nullptr;
}

ExpressionPtr SubqueryPlanner::join_existence(JoinKind kind) {
  PlanPtr rows = subquery_.plan;
  while (preserves_existence(*rows)) rows = rows->inputs[0];
  DecorrelatedPlan inner = decorrelate(rows);
  if (inner.keys.empty() && inner.conditions.empty()) inner.plan = make_plan(LimitNode{1}, {inner.plan});
  return join_to_outer(kind, std::move(inner));
}

ExpressionPtr SubqueryPlanner::join_comparison(JoinKind kind, DecorrelatedPlan inner,
                                               const QuantifiedComparison& comparison) {
  inner.conditions.push_back(compare_values(comparison, subquery_.values));
  return join_to_outer(kind, std::move(inner));
}

ExpressionPtr SubqueryPlanner::compare_values(const QuantifiedComparison& comparison, const Expressions& values) {
  Expressions conditions;
  for (size_t i = 0; i < values.size(); ++i) {
    conditions.push_back(
        semantics_.make(ExpressionKind::comparison, comparison.symbol, {comparison.operands[i], values[i]}));
  }
  return builder_.make_conjunction(std::move(conditions));
}

// One row of statistics replaces every comparison but an equality, and tells whether the result is unknown.
ExpressionPtr SubqueryPlanner::plan_uncorrelated_any(const QuantifiedComparison& comparison) {
  const auto [operand, value] = semantics_.make_join_keys(comparison.operands[0], subquery_.values[0]);
  ProjectionBuilder projection;
  projection.add_column(value, "value");
  const PlanPtr rows = make_plan(MaterializeNode{}, {std::move(projection).build(subquery_.plan)});
  const PlanPtr summarized_rows = copy_columns(rows);
  const ExpressionPtr summarized_value = make_column_reference(summarized_rows->columns[0]);

  AggregateNode statistics;
  BoundColumns columns;
  const auto add_statistic = [&](const std::string& name, const ExpressionPtr& argument) {
    statistics.aggregates.push_back(builder_.make_aggregate(name, {argument}, /*is_distinct=*/false));
    return make_column_reference(columns.emplace_back(create_column({name, statistics.aggregates.back().type})));
  };
  const ExpressionPtr row_count = add_statistic("count", builder_.make_boolean(true));
  const ExpressionPtr value_count = add_statistic("count", summarized_value);

  Expressions matches;
  if (comparison.symbol == "=") {
    const PlanPtr values = copy_columns(rows);
    const ExpressionPtr is_equal = make_comparison(builder_, "=", operand, make_column_reference(values->columns[0]));
    matches.push_back(join_to_outer(JoinKind::mark, {values, {is_equal}}));
  }
  for (const auto& [sign, extreme] : {std::pair{'<', "max"}, std::pair{'>', "min"}}) {
    if (!comparison.symbol.contains(sign)) continue;
    matches.push_back(make_comparison(builder_, comparison.symbol, operand, add_statistic(extreme, summarized_value)));
  }
  join_to_outer(JoinKind::inner, {make_plan(std::move(statistics), {summarized_rows}, std::move(columns))});

  const ExpressionPtr has_null =
      builder_.make(ExpressionKind::logical_or, "",
                    {builder_.make_call("isnull", {operand}), make_comparison(builder_, "<", value_count, row_count)});
  const ExpressionPtr has_rows = make_comparison(builder_, ">", row_count, builder_.make_integer(0));
  return make_three_valued(builder_.make(ExpressionKind::logical_or, "", std::move(matches)),
                           builder_.make_conjunction({has_rows, has_null}));
}

ExpressionPtr SubqueryPlanner::make_three_valued(ExpressionPtr is_true, ExpressionPtr is_unknown) {
  return builder_.make(ExpressionKind::searched_case, "",
                       {std::move(is_true), builder_.make_boolean(true), std::move(is_unknown), builder_.make_null(),
                        builder_.make_boolean(false)});
}

}  // namespace hiveless::sql
