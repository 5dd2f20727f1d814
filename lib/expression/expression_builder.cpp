#include "expression/expression_builder.hpp"

#include "expression/expression_compiler.hpp"

namespace hiveless {

ExpressionBuilder::ExpressionBuilder() : compiler_(std::make_unique<ExpressionCompiler>()) {}

ExpressionBuilder::~ExpressionBuilder() = default;

void ExpressionBuilder::set_label(std::string_view source) {
  constexpr size_t kMaxLabelBytes = 128;  // more than a message shows
  label_ = source.substr(0, kMaxLabelBytes);
}

ExpressionPtr ExpressionBuilder::make(ExpressionKind kind, std::string name, Expressions operands) {
  return infer_type({.kind = kind, .name = std::move(name), .operands = std::move(operands), .label = label_});
}

ExpressionPtr ExpressionBuilder::make_cast(ExpressionPtr operand, LogicalType type) {
  return infer_type({.kind = ExpressionKind::cast, .type = type, .operands = {std::move(operand)}, .label = label_});
}

ExpressionPtr ExpressionBuilder::make_conjunction(Expressions conditions) {
  if (conditions.empty()) return nullptr;
  if (conditions.size() == 1 && conditions[0]->type.id == TypeId::boolean) return conditions[0];
  return make(ExpressionKind::logical_and, "", std::move(conditions));
}

BoundAggregate ExpressionBuilder::make_aggregate(std::string name, Expressions arguments, bool is_distinct) {
  BoundAggregate aggregate{std::move(name), std::move(arguments), is_distinct, {}, label_};
  aggregate.type = compiler_->compile_aggregate(aggregate, /*is_lenient=*/false).type;
  return aggregate;
}

const Node& ExpressionBuilder::get_node(const ExpressionPtr& expression) { return compiler_->compile(expression); }

ExpressionPtr ExpressionBuilder::infer_type(BoundExpression expression) {
  auto shared = std::make_shared<BoundExpression>(std::move(expression));
  shared->type = get_node(shared).type;
  return shared;
}

}  // namespace hiveless
