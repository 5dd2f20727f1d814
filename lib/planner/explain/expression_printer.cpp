#include "planner/explain/expression_printer.hpp"

#include <utility>

#include "common/format.hpp"
#include "parser/ast.hpp"

namespace hiveless {
namespace {

// From the loosest binding to the tightest.
enum class Precedence : uint8_t { logical_or, logical_and, logical_not, comparison, sum, product, primary };

struct PrintedExpression {
  std::string text;
  Precedence precedence = Precedence::primary;
};

std::string format_string_literal(std::string_view value) {
  std::string literal = "'";
  for (const char byte : value) {
    if (static_cast<unsigned char>(byte) < ' ') {
      literal += format_text("\\{:03o}", static_cast<int>(byte));
      continue;
    }
    if (byte == '\\' || byte == '\'') literal += '\\';
    literal += byte;
  }
  return literal + "'";
}

class ExpressionPrinter {
 public:
  explicit ExpressionPrinter(const ColumnFormatter& format_column) : format_column_(format_column) {}

  // Parenthesizes the expression if it binds more loosely than `context`.
  std::string print(const ExpressionPtr& expression, Precedence context = Precedence::logical_or) const {
    // Shared subtrees are printed each time, so the text can grow exponentially.
    constexpr size_t kMaxTextBytes = size_t{16} << 20;
    const PrintedExpression printed = print_node(*expression);
    if (printed.text.size() > kMaxTextBytes) throw UsageError("an expression is too long to print");
    return printed.precedence < context ? "(" + printed.text + ")" : printed.text;
  }

  std::string print_list(std::span<const ExpressionPtr> expressions, std::string_view separator = ", ",
                         Precedence context = Precedence::logical_or) const {
    std::vector<std::string> texts;
    for (const ExpressionPtr& expression : expressions) texts.push_back(print(expression, context));
    return join_strings(texts, separator);
  }

 private:
  PrintedExpression print_node(const BoundExpression& expression) const {
    using enum ExpressionKind;
    const std::span<const ExpressionPtr> operands = expression.operands;
    const auto print_operand = [&](size_t index) { return print(operands[index], Precedence::sum); };
    switch (expression.kind) {
      case column:
        return {format_column_(expression)};
      case null_literal:
        return {"null"};
      case string_literal:
        return {format_string_literal(expression.name)};
      case number_literal:
        return {expression.name.starts_with('-') ? "(" + expression.name + ")" : expression.name};
      case boolean_literal:
        return {expression.name};
      case call:
      case timestamp_part:
        return print_call(expression);
      case cast:
        return {format_text("cast({} as {})", print(operands[0]), format_type_losslessly(expression.type))};
      case arithmetic:
        return print_arithmetic(expression);
      case comparison:
        return {format_text("{} {} {}", print_operand(0), expression.name, print_operand(1)), Precedence::comparison};
      case logical_and:
        return {print_list(operands, " and ", Precedence::logical_and) + (operands.size() == 1 ? " and true" : ""),
                Precedence::logical_and};
      case logical_or:
        return {print_list(operands, " or ") + (operands.size() == 1 ? " or false" : ""), Precedence::logical_or};
      case logical_not:
        return {"not " + print(operands[0], Precedence::primary), Precedence::logical_not};
      case in_list:
        return {format_text("{} in ({})", print_operand(0), print_list(operands.subspan(1))), Precedence::comparison};
      case between:
        return {format_text("{} between {} and {}", print_operand(0), print_operand(1), print_operand(2)),
                Precedence::comparison};
      case searched_case:
        return {"case" + print_branches(operands)};
      case simple_case:
        return {"case " + print_operand(0) + print_branches(operands.subspan(1))};
      case subscript:
        return {format_text("{}[{}]", print(operands[0], Precedence::primary), print(operands[1]))};
    }
    std::unreachable();
  }

  PrintedExpression print_call(const BoundExpression& call) const {
    const std::string& name = call.name;
    if (name == "isnull" || name == "isnotnull") {
      return {print(call.operands[0], Precedence::sum) + (name == "isnull" ? " is null" : " is not null"),
              Precedence::comparison};
    }
    if ((name == "like" || name == "rlike" || name == "regexp") && call.operands.size() == 2) {
      return {print_list(call.operands, " " + name + " ", Precedence::sum), Precedence::comparison};
    }
    return {format_text("{}({})", name, print_list(call.operands))};
  }

  // The chain is evaluated from left to right, whatever the precedence of its operators.
  PrintedExpression print_arithmetic(const BoundExpression& chain) const {
    PrintedExpression result = print_node(*chain.operands[0]);
    for (size_t i = 0; i < chain.name.size(); ++i) {
      const char symbol = chain.name[i];
      const bool is_sum = symbol == '+' || symbol == '-';
      const bool is_bitwise = symbol == '&' || symbol == '|' || symbol == '^';
      const Precedence precedence = is_bitwise ? Precedence::primary : is_sum ? Precedence::sum : Precedence::product;
      if (result.precedence < precedence) result.text = "(" + result.text + ")";
      result.text += symbol == 'd' ? " div " : std::string{' ', symbol, ' '};
      result.text += print(chain.operands[i + 1], is_sum ? Precedence::product : Precedence::primary);
      if (is_bitwise) result.text = "(" + result.text + ")";
      result.precedence = precedence;
    }
    return result;
  }

  std::string print_branches(std::span<const ExpressionPtr> operands) const {
    std::string text;
    for (; operands.size() > 1; operands = operands.subspan(2)) {
      text += format_text(" when {} then {}", print(operands[0]), print(operands[1]));
    }
    return text + (operands[0]->kind == ExpressionKind::null_literal ? "" : " else " + print(operands[0])) + " end";
  }

  const ColumnFormatter& format_column_;
};

}  // namespace

std::string format_column_name(std::string_view name) {
  try {
    const AstNode ast = parse_expression(name);
    if (ast.construct == AstKind::column && ast.name_parts.size() == 1 && ast.name == name) return std::string(name);
  } catch (const UsageError&) {
    return quote_identifier(name);
  }
  return quote_identifier(name);
}

std::string format_expression(const ExpressionPtr& expression, const ColumnFormatter& format_column) {
  return ExpressionPrinter(format_column).print(expression);
}

std::string format_aggregate(const BoundAggregate& aggregate, const ColumnFormatter& format_column) {
  const std::string arguments = ExpressionPrinter(format_column).print_list(aggregate.arguments);
  if (aggregate.name == "count" && arguments == "true" && !aggregate.is_distinct) return "count(*)";
  return format_text("{}({}{})", aggregate.name, aggregate.is_distinct ? "distinct " : "", arguments);
}

std::string format_sort_key(const SortKey& key, std::string expression_text) {
  expression_text += key.is_descending ? " desc" : " asc";
  if (key.nulls_first == key.is_descending) expression_text += key.nulls_first ? " nulls first" : " nulls last";
  return expression_text;
}

}  // namespace hiveless
