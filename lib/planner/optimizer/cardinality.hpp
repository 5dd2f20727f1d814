// Estimates of row counts and distinct values, from file sizes and samples.
#pragma once

#include "planner/optimizer/table_sample.hpp"
#include "planner/plan_helpers.hpp"

namespace hiveless::optimizer {

// Samples a table when a plan that reads it is first estimated. Expressions passed to any method must read only columns
// of plans that estimate_rows() has seen.
class CardinalityEstimator {
 public:
  // Returns at least 1.
  double estimate_rows(const PlanPtr& plan);
  // The pairs of rows with equal keys.
  double estimate_key_matches(const JoinNode& join, double left_row_count, double right_row_count);
  double estimate_join_rows(const JoinNode& join, double left_row_count, double right_row_count);
  // The distinct values of `keys` among `row_count` rows.
  double estimate_groups(const Expressions& keys, double row_count);

 private:
  // The values that a column has where it originates, before any filter.
  struct Domain {
    double size = 1;
    const PlanNode* origin = nullptr;
  };
  struct Definition {
    const PlanNode* node;
    size_t column_index;
    std::optional<Domain> domain{};
  };

  double compute_rows(const PlanNode& node);
  double estimate_filter_rows(const PlanNode& node);
  double estimate_selectivity(const ExpressionPtr& condition);
  Domain get_domain(ColumnId column);
  Domain get_domain(const ExpressionPtr& expression);
  double get_combined_domain_size(const Expressions& expressions);

  std::vector<PlanPtr> retained_plans_;  // keeps the keys of the maps alive
  std::unordered_map<const PlanNode*, double> row_counts_;
  std::unordered_map<ColumnId, Definition> definitions_;
  std::unordered_map<ColumnId, std::unique_ptr<TableSample>> samples_;  // by the scan's first column
};

}  // namespace hiveless::optimizer
