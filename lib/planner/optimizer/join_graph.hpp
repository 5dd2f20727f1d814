// A tree of joins as a set of relations and conditions, which can be joined in other orders.
#pragma once

#include <bitset>

#include "planner/optimizer/rules.hpp"

namespace hiveless::optimizer {

// A larger tree is split into several graphs, which bounds the time to order each.
inline constexpr size_t kMaxRelationCount = 256;
// One bit per index into JoinGraph::relations.
using RelationSet = std::bitset<kMaxRelationCount>;

inline bool is_subset(const RelationSet& subset, const RelationSet& superset) { return (subset & ~superset).none(); }

struct JoinRelation {
  PlanPtr plan;
  // Set for the right input of a left, semi, anti or mark join. Such a join treats each left row on its own, so it can
  // follow any input that has the relations `required`.
  std::optional<JoinNode> dependent_join{};
  BoundColumns mark_columns{};
  RelationSet required{};
};

struct JoinCondition {
  ExpressionPtr expression;
  RelationSet required;
};

// Columns of different relations that inner joins require to be equal.
struct EquivalenceClass {
  struct Member {
    ExpressionPtr column;
    size_t relation_index;
  };
  std::vector<Member> members;
};

struct JoinGraph {
  std::vector<JoinRelation> relations;    // in the order of the original tree
  std::vector<JoinCondition> conditions;  // in evaluation order
  std::vector<EquivalenceClass> classes;
  ColumnSubstitutions renamed_columns;  // of the projections between the joins
};

// Whether `plan` is a join that can be reordered, possibly below filters and projections that only rename.
bool is_join_tree(const PlanNode& plan);

// `rewrite_relation` is applied to each input of the tree.
JoinGraph build_join_graph(Context& context, const PlanPtr& tree,
                           const std::function<PlanPtr(const PlanPtr&)>& rewrite_relation);

}  // namespace hiveless::optimizer
