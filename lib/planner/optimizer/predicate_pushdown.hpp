// The traversal behind push_down_predicates().
#pragma once

#include "planner/optimizer/rules.hpp"

namespace hiveless::optimizer {

struct Predicate {
  ExpressionPtr condition;
  // An operation above enforces it anyway. It serves to simplify joins, and never becomes a filter.
  bool is_implied = false;
};
// In evaluation order.
using Predicates = std::vector<Predicate>;

// Returns the conditions that are not implied.
Expressions get_enforced_conditions(const Predicates& predicates);

// Decides whether a predicate may be evaluated in another place than the earlier ones. One that can fail must stay
// behind every earlier predicate, except that equalities between columns neither are guards nor wait for one.
class GuardTracker {
 public:
  enum class Destination : uint8_t { first_input, second_input, here };

  explicit GuardTracker(ErrorPolicy policy) : policy_(policy) {}

  bool may_move(const Predicate& predicate, Destination destination) const;
  void record_move(const Predicate& predicate, Destination destination);

 private:
  ErrorPolicy policy_;
  unsigned used_destinations_ = 0;  // one bit each
};

class PredicatePusher {
 public:
  explicit PredicatePusher(Context& context) : context_(context) {}

  // Returns the rows of `plan` that satisfy `predicates`.
  PlanPtr push(const PlanPtr& plan, Predicates predicates);

 private:
  PlanPtr push_into_filter(const PlanNode& node, const Predicates& predicates);
  PlanPtr push_into_scan(const PlanPtr& plan, const Predicates& predicates);
  PlanPtr push_into_union(const PlanPtr& plan, const Predicates& predicates);
  // Pushes the predicates that read only columns in `definitions`, with those substituted.
  PlanPtr push_through(const PlanPtr& plan, const Predicates& predicates, const ColumnSubstitutions& definitions);
  PlanPtr stop_at(const PlanPtr& plan, const Predicates& predicates);
  PlanPtr apply_predicates(PlanPtr plan, const Predicates& predicates);

  // In join_pushdown.cpp.
  PlanPtr push_into_join(const PlanPtr& plan, Predicates predicates);
  PlanPtr distribute_predicates(const PlanNode& node, Predicates above);

  Context& context_;
  std::unordered_map<PlanPtr, PlanPtr> materialized_nodes_;
};

}  // namespace hiveless::optimizer
