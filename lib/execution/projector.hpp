// Evaluates a list of expressions as a view of the input batch.
#pragma once

#include "expression/expression_compiler.hpp"
#include "vector/projected_batch.hpp"

namespace hiveless {

// Plain column references stay lazy and keep the byte-copy path. Thread-safe once constructed.
class Projector {
 public:
  // A null expression is a pruned column. Without `schema`, columns are named by their labels.
  Projector(std::span<const BoundColumn> input, const Expressions& expressions, Schema schema = {});

  const Schema& schema() const { return schema_; }
  ProjectedBatch project(Batch& batch, Selection rows) const;

 private:
  ExpressionCompiler compiler_;
  Schema schema_;
  std::vector<size_t> sources_;
  Nodes computed_nodes_;
};

}  // namespace hiveless
