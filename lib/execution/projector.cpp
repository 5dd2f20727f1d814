#include "execution/projector.hpp"

namespace hiveless {

Projector::Projector(std::span<const BoundColumn> input, const Expressions& expressions, Schema schema)
    : compiler_(input), schema_(std::move(schema)) {
  for (const ExpressionPtr& expression : expressions) {
    if (schema_.size() == sources_.size()) schema_.push_back({expression->label, expression->type});
    if (!expression) {
      sources_.push_back(ProjectedBatch::kPrunedColumn);
    } else if (is_column_reference(expression)) {
      sources_.push_back(compiler_.get_column_index(expression->column_id));
    } else {
      sources_.push_back(input.size() + computed_nodes_.size());
      computed_nodes_.push_back(&compiler_.compile_root(expression));
    }
  }
}

ProjectedBatch Projector::project(Batch& batch, Selection rows) const {
  return {batch, schema_, sources_, rows, compiler_.get_expression_set().evaluate(computed_nodes_, batch, rows)};
}

}  // namespace hiveless
