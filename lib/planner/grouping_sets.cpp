#include "planner/grouping_sets.hpp"

#include <algorithm>

#include "planner/plan_helpers.hpp"

namespace hiveless {
namespace {

// Evaluates the keys and arguments of `aggregate` in a projection, so that they are computed once for all sets.
PlanPtr precompute_operands(PlanPtr input, AggregateNode& aggregate) {
  ProjectionBuilder projection;
  const auto precompute = [&](Expressions& operands) {
    for (ExpressionPtr& operand : operands) {
      if (!reads_no_column(operand)) operand = make_column_reference(projection.add_column(operand, operand->label));
    }
  };
  precompute(aggregate.keys);
  for (BoundAggregate& call : aggregate.aggregates) precompute(call.arguments);
  return std::move(projection).build(std::move(input));
}

}  // namespace

GroupingSets::GroupingSets(ExpressionBuilder& builder, std::span<const ast::GroupingSet> sets, size_t key_count)
    : builder_(builder), key_count_(key_count), id_column_(create_bigint_column("grouping__id")) {
  for (const ast::GroupingSet& set : sets) {
    uint64_t id = get_empty_set_id();
    for (const size_t key_index : set) id &= ~get_key_bit(key_index);
    if (!std::ranges::contains(ids_, id)) ids_.push_back(id);
  }
}

PlanPtr GroupingSets::plan_aggregation(PlanPtr input, AggregateNode aggregate, const BoundColumns& columns) const {
  const PlanPtr id_rows = make_id_rows(ids_);
  PlanPtr plan = add_join({}, precompute_operands(std::move(input), aggregate), id_rows);
  for (size_t i = 0; i < key_count_; ++i) {
    aggregate.keys[i] = make_masked_value(builder_, make_membership_test(id_rows->columns[0], i), aggregate.keys[i]);
  }
  aggregate.keys.push_back(make_column_reference(id_rows->columns[0]));
  BoundColumns results = create_columns(get_schema(columns));
  BoundColumns group_columns = results;
  const BoundColumn group_id = create_column(id_column_.field);
  group_columns.insert(group_columns.begin() + static_cast<ptrdiff_t>(key_count_), group_id);
  plan = make_plan(aggregate, {std::move(plan)}, std::move(group_columns));

  Expressions values = make_column_references(results);
  ExpressionPtr id = make_column_reference(group_id);
  if (const uint64_t empty_set_id = get_empty_set_id(); std::ranges::contains(ids_, empty_set_id)) {
    // The join adds a row only if the input is empty.
    const PlanPtr total_row = make_id_rows({&empty_set_id, 1});
    const ExpressionPtr total_id = make_column_reference(total_row->columns[0]);
    plan = add_join({JoinKind::full, {{id, total_id}}}, plan, total_row);
    id = make_fallback_value(builder_, id, total_id);
    for (size_t i = key_count_; i < results.size(); ++i) {
      values[i] = fill_empty_aggregate(builder_, plan, aggregate.aggregates[i - key_count_], results[i]);
    }
  }
  ProjectionBuilder output;
  for (size_t i = 0; i < columns.size(); ++i) output.define_column(values[i], columns[i]);
  output.define_column(id, id_column_);
  return std::move(output).build(std::move(plan));
}

ExpressionPtr GroupingSets::make_grouping_call(std::span<const size_t> key_indices) const {
  Expressions operands{get_grouping_id()};
  for (const uint64_t id : ids_) {
    uint64_t bits = 0;
    for (const size_t key_index : key_indices) bits = bits << 1 | ((id & get_key_bit(key_index)) != 0 ? 1 : 0);
    operands.push_back(make_bigint(builder_, static_cast<int64_t>(id)));
    operands.push_back(make_bigint(builder_, static_cast<int64_t>(bits)));
  }
  operands.push_back(builder_.make_null());
  return builder_.make_cast(builder_.make(ExpressionKind::simple_case, "", std::move(operands)), kBigintType);
}

ExpressionPtr GroupingSets::make_membership_test(const BoundColumn& id_column, size_t key_index) const {
  Expressions operands{make_column_reference(id_column)};
  for (const uint64_t id : ids_) {
    if ((id & get_key_bit(key_index)) == 0) operands.push_back(make_bigint(builder_, static_cast<int64_t>(id)));
  }
  const size_t set_count = operands.size() - 1;
  if (set_count == 0 || set_count == ids_.size()) return builder_.make_boolean(set_count > 0);
  return builder_.make(ExpressionKind::in_list, "", std::move(operands));
}

PlanPtr GroupingSets::make_id_rows(std::span<const uint64_t> ids) const {
  ValuesNode values;
  for (const uint64_t id : ids) values.rows.push_back({make_bigint(builder_, static_cast<int64_t>(id))});
  return make_plan(std::move(values), {}, {create_column(id_column_.field)});
}

}  // namespace hiveless
