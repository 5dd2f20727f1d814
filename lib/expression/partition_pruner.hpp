// Evaluates a condition when only the partition columns are known.
#pragma once

#include "expression/bound_expression.hpp"
#include "vector/vector.hpp"

namespace hiveless {

class PartitionPruner {
 public:
  PartitionPruner(const ExpressionPtr& condition, const BoundColumns& known_columns);

  // `values` has the text of each known column, with `\N` for NULL. Returns false only if no such row can satisfy the
  // condition.
  bool operator()(StringSpan values) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace hiveless
