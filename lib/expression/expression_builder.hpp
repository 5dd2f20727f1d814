// Creates bound expressions. Their types come from building the kernel nodes, so the type rules exist only once.
#pragma once

#include "expression/bound_expression.hpp"

namespace hiveless {

class ExpressionCompiler;
struct Node;

// All methods throw UsageError for operands of the wrong type or number. Expressions outlive their builder and may be
// passed to another.
class ExpressionBuilder {
 public:
  ExpressionBuilder();
  ~ExpressionBuilder();

  // Sets the source text that expressions created from now on show in messages.
  void set_label(std::string_view source);

  // For any kind but `column` and `cast`.
  ExpressionPtr make(ExpressionKind kind, std::string name, Expressions operands = {});
  ExpressionPtr make_cast(ExpressionPtr operand, LogicalType type);

  ExpressionPtr make_null() { return make(ExpressionKind::null_literal, ""); }
  ExpressionPtr make_boolean(bool value) { return make(ExpressionKind::boolean_literal, value ? "true" : "false"); }
  ExpressionPtr make_integer(int64_t value) { return make(ExpressionKind::number_literal, std::to_string(value)); }
  ExpressionPtr make_string(std::string value) { return make(ExpressionKind::string_literal, std::move(value)); }
  ExpressionPtr make_call(std::string name, Expressions arguments) {
    return make(ExpressionKind::call, std::move(name), std::move(arguments));
  }
  // Returns a boolean expression, or null if there are no conditions.
  ExpressionPtr make_conjunction(Expressions conditions);

  BoundAggregate make_aggregate(std::string name, Expressions arguments, bool is_distinct);

  // Equivalent expressions have the same node, and Node::constant holds the value of one that was folded.
  const Node& get_node(const ExpressionPtr& expression);

 private:
  ExpressionPtr infer_type(BoundExpression expression);

  std::unique_ptr<ExpressionCompiler> compiler_;
  std::string label_;
};

}  // namespace hiveless
