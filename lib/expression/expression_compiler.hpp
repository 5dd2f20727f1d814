// Compiles bound expressions into kernel nodes.
#pragma once

#include <unordered_map>

#include "expression/bound_expression.hpp"
#include "functions/aggregate/aggregate.hpp"
#include "functions/kernel/expression_set.hpp"

namespace hiveless {

struct CompiledAggregate {
  std::unique_ptr<Aggregate> function;
  Nodes arguments;
  // Each value counts once per group, as in count(distinct x) and collect_set(x). The caller removes the duplicates.
  bool is_distinct = false;
  LogicalType type{};
};

// Compiling throws UsageError for operands of the wrong type. Afterwards all threads may evaluate the nodes at once.
class ExpressionCompiler {
 public:
  // For type inference only: the nodes cannot be evaluated.
  ExpressionCompiler() = default;
  // For batches that have the columns `input`, in that order.
  explicit ExpressionCompiler(std::span<const BoundColumn> input);

  const Node& compile(const ExpressionPtr& expression);
  // For a node that is evaluated directly, which makes it a candidate for common-subexpression caching.
  const Node& compile_root(const ExpressionPtr& expression) { return expressions_.use(compile(expression)); }
  // Returns one boolean root per conjunct, for ExpressionSet::select().
  Nodes compile_condition(const ExpressionPtr& condition);
  CompiledAggregate compile_aggregate(const BoundAggregate& aggregate, bool is_lenient);

  size_t get_column_index(ColumnId id) const;
  const ExpressionSet& get_expression_set() const { return expressions_; }

 private:
  const Node& build_node(const BoundExpression& expression, Nodes operands);

  ExpressionSet expressions_;
  std::optional<std::unordered_map<ColumnId, size_t>> column_indices_;
  std::unordered_map<ExpressionPtr, const Node*> nodes_;
};

}  // namespace hiveless
