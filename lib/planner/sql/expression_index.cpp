#include "planner/sql/expression_index.hpp"

namespace hiveless::sql {

size_t hash_expression(const BoundExpression& expression, size_t depth) {
  constexpr size_t kMultiplier = 1'000'003;
  if (expression.kind == ExpressionKind::column) return expression.column_id;
  size_t hash = std::hash<std::string>()(expression.name);
  if (depth == 0) return hash;
  for (const ExpressionPtr& operand : expression.operands)
    hash = hash * kMultiplier + hash_expression(*operand, depth - 1);
  return hash;
}

}  // namespace hiveless::sql
