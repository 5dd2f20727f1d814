// Traversals and plan properties that several rules use.
#pragma once

#include "planner/plan_helpers.hpp"

namespace hiveless::optimizer {

// Returns every node once, after its inputs.
std::vector<PlanPtr> list_nodes(const PlanPtr& plan);

// Returns `plan`, or a projection of it, with exactly `columns`.
PlanPtr restore_columns(PlanPtr plan, const BoundColumns& columns);

// Returns `node` over `inputs`, whose columns may be in another order than before; `node` itself if nothing changed.
PlanPtr rebuild_node(const PlanPtr& node, std::vector<PlanPtr> inputs);

// Replaces each node, over its rewritten inputs, by the result of `rewrite`. Shared nodes stay shared.
PlanPtr rewrite_bottom_up(const PlanPtr& plan, const std::function<PlanPtr(const PlanPtr&)>& rewrite);

// Maps the columns of a projection, or the key columns of an aggregation, to their expressions.
ColumnSubstitutions get_column_definitions(const PlanNode& node);

// Whether a sort defines the order of the rows, which a join keeps only for its left input.
bool is_sorted(const PlanNode& plan);

// Whether the rows of an input that match nothing are absent from the output and do not affect it.
bool discards_unmatched_rows(JoinKind kind, size_t input_index);

// Returns the equivalent join for swapped inputs. Its kind must not be `mark`.
JoinNode mirror_join(JoinNode join);

// Returns the operands of the keys for one input.
Expressions get_key_operands(const JoinNode& join, size_t input_index);

}  // namespace hiveless::optimizer
