// GROUPING SETS, ROLLUP and CUBE, planned as one aggregation over a copy of each input row per set.
#pragma once

#include "expression/expression_builder.hpp"
#include "parser/ast.hpp"
#include "plan/logical_plan.hpp"

namespace hiveless {

class GroupingSets {
 public:
  // `sets` hold indices below `key_count`, which is at most 64. A set that is listed twice counts once, as in Hive.
  GroupingSets(ExpressionBuilder& builder, std::span<const ast::GroupingSet> sets, size_t key_count);

  // Outputs `columns`, which are the keys and then the aggregates, and then the grouping id. Groups are in order of
  // first appearance, and the empty set has a row also if the input has none.
  PlanPtr plan_aggregation(PlanPtr input, AggregateNode aggregate, const BoundColumns& columns) const;

  // GROUPING__ID: one bit per key, the first key highest, that is set if the row's set omits the key.
  ExpressionPtr get_grouping_id() const { return make_column_reference(id_column_); }
  // grouping(...): the same for the keys at `key_indices`.
  ExpressionPtr make_grouping_call(std::span<const size_t> key_indices) const;

 private:
  uint64_t get_key_bit(size_t key_index) const { return uint64_t{1} << (key_count_ - 1 - key_index); }
  uint64_t get_empty_set_id() const { return key_count_ == 0 ? 0 : (get_key_bit(0) << 1) - 1; }
  // Returns whether the set with the id in `id_column` contains the key.
  ExpressionPtr make_membership_test(const BoundColumn& id_column, size_t key_index) const;
  PlanPtr make_id_rows(std::span<const uint64_t> ids) const;

  ExpressionBuilder& builder_;
  size_t key_count_;
  std::vector<uint64_t> ids_;
  BoundColumn id_column_;
};

}  // namespace hiveless
