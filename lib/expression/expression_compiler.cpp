#include "expression/expression_compiler.hpp"

#include <algorithm>
#include <utility>

#include "common/check.hpp"
#include "common/format.hpp"
#include "functions/aggregate/registry.hpp"
#include "functions/operators/conversions.hpp"
#include "functions/operators/decimal_precision.hpp"
#include "functions/operators/operators.hpp"
#include "functions/registry.hpp"
#include "types/number_text.hpp"
#include "types/text.hpp"

namespace hiveless {
namespace {

const Node& build_number_literal(ExpressionSet& expressions, std::string_view spelling) {
  const std::string_view digits = spelling.substr(0, spelling.find_last_of("0123456789.") + 1);
  const std::string_view suffix = spelling.substr(digits.size());
  Number number;
  if (parse_number(digits, number) != ParseStatus::number) {
    throw UsageError(
        format_text("this number has more than {} digits; with an exponent, as in 1e40, it is a double", kMaxDigits));
  }
  if (is_word(suffix, "f"))
    return expressions.number(kFloatType, make_double_number(static_cast<float>(to_double(number))));
  if (!number.exact || is_word(suffix, "d")) {
    return expressions.number(kDoubleType, make_double_number(to_double(number)));
  }
  if (digits.contains('.') || is_word(suffix, "bd")) {
    const int precision = std::max<int>(count_digits(number.digits), number.scale);
    return expressions.number(make_decimal_type(precision, number.scale), number);
  }
  const auto fits = [&](int bits) {
    return fits_64_bits(number.digits) && fits_bits(static_cast<int64_t>(number.digits), bits);
  };
  const uint8_t suffix_bits = is_word(suffix, "y") ? 8 : is_word(suffix, "s") ? 16 : is_word(suffix, "l") ? 64 : 32;
  const uint8_t bits = fits(suffix_bits) ? suffix_bits : fits(64) ? 64 : 0;
  return expressions.number({TypeId::integer, bits}, number);
}

const Node& build_comparison(ExpressionSet& expressions, std::string_view symbol, const Node& left, const Node& right) {
  if (symbol == "<=>") return make_null_safe_equal(expressions, left, right);
  if (symbol.contains('!')) return compare(expressions, kLess | kGreater, left, right);
  const int outcomes =
      (symbol.contains('<') ? kLess : 0) | (symbol.contains('=') ? kEqual : 0) | (symbol.contains('>') ? kGreater : 0);
  return compare(expressions, outcomes, left, right);
}

const Node& build_simple_case(ExpressionSet& expressions, Nodes operands) {
  const Node& subject = *operands[0];
  operands.erase(operands.begin());
  for (size_t i = 0; i + 1 < operands.size(); i += 2) {
    operands[i] = &compare(expressions, kEqual, subject, *operands[i]);
  }
  return make_case(expressions, std::move(operands));
}

const Node& build_function_call(ExpressionSet& expressions, std::string_view name, Nodes operands) {
  const Function* function = find_function(name);
  if (function == nullptr) throw UsageError(format_unknown_function_error(name));
  return call_function(expressions, *function, std::move(operands));
}

}  // namespace

ExpressionCompiler::ExpressionCompiler(std::span<const BoundColumn> input) : column_indices_(std::in_place) {
  for (size_t index = 0; index < input.size(); ++index) column_indices_->emplace(input[index].id, index);
}

size_t ExpressionCompiler::get_column_index(ColumnId id) const {
  if (!column_indices_) return id;
  HIVELESS_CHECK(column_indices_->contains(id));
  return column_indices_->at(id);
}

const Node& ExpressionCompiler::compile(const ExpressionPtr& expression) {
  if (const auto known = nodes_.find(expression); known != nodes_.end()) return *known->second;
  Nodes operands;
  for (const ExpressionPtr& operand : expression->operands) operands.push_back(&compile(operand));
  const Node* node = &build_node(*expression, std::move(operands));
  nodes_.emplace(expression, node);
  return *node;
}

Nodes ExpressionCompiler::compile_condition(const ExpressionPtr& condition) {
  Nodes conjuncts;
  for (const ExpressionPtr& conjunct : split_conjuncts(condition)) {
    conjuncts.push_back(&expressions_.use(all_of(expressions_, {&compile(conjunct)})));
  }
  return conjuncts;
}

CompiledAggregate ExpressionCompiler::compile_aggregate(const BoundAggregate& aggregate, bool is_lenient) {
  const AggregateFunction* function = find_aggregate(aggregate.name);
  if (function == nullptr) throw UsageError(format_unknown_function_error(aggregate.name));
  AggregateArguments call{
      expressions_, {}, aggregate.is_distinct, is_lenient, expressions_.copy_string(aggregate.label)};
  for (const ExpressionPtr& argument : aggregate.arguments) call.nodes.push_back(&compile(argument));
  expressions_.label = call.label;
  convert_arguments(expressions_, function->parameters, function->signature, call.nodes);
  std::unique_ptr<Aggregate> implementation = function->make(call);
  for (const Node* node : call.nodes) expressions_.use(*node);
  return {std::move(implementation), std::move(call.nodes), call.distinct, call.result};
}

// Not inlined into the recursive compile(), so that deep nesting needs little stack.
[[gnu::noinline]] const Node& ExpressionCompiler::build_node(const BoundExpression& expression, Nodes operands) {
  expressions_.label = expressions_.copy_string(expression.label);
  const std::string_view name = expressions_.copy_string(expression.name);
  switch (expression.kind) {
    case ExpressionKind::column:
      return expressions_.column(get_column_index(expression.column_id), {expression.name, expression.type});
    case ExpressionKind::null_literal:
      return expressions_.null();
    case ExpressionKind::string_literal:
      return expressions_.string(name);
    case ExpressionKind::number_literal:
      return build_number_literal(expressions_, name);
    case ExpressionKind::boolean_literal:
      return expressions_.boolean(name == "true");
    case ExpressionKind::call:
      return build_function_call(expressions_, name, std::move(operands));
    case ExpressionKind::cast:
      return cast(expressions_, *operands[0], expression.type);
    case ExpressionKind::arithmetic:
      return make_arithmetic(expressions_, name, operands);
    case ExpressionKind::comparison:
      return build_comparison(expressions_, name, *operands[0], *operands[1]);
    case ExpressionKind::logical_and:
      return all_of(expressions_, operands);
    case ExpressionKind::logical_or:
      return any_of(expressions_, operands);
    case ExpressionKind::logical_not:
      return make_not(expressions_, *operands[0]);
    case ExpressionKind::in_list:
      return is_in(expressions_, *operands[0], std::span(operands).subspan(1));
    case ExpressionKind::between:
      return all_of(expressions_, {&compare(expressions_, kEqual | kGreater, *operands[0], *operands[1]),
                                   &compare(expressions_, kEqual | kLess, *operands[0], *operands[2])});
    case ExpressionKind::searched_case:
      return make_case(expressions_, std::move(operands));
    case ExpressionKind::simple_case:
      return build_simple_case(expressions_, std::move(operands));
    case ExpressionKind::subscript:
      return subscript(expressions_, *operands[0], *operands[1]);
    case ExpressionKind::timestamp_part:
      return *timestamp_parts(expressions_, *operands[0])
                  .at(std::ranges::find(kTimestampPartNames, name) - kTimestampPartNames.begin());
  }
  std::unreachable();
}

}  // namespace hiveless
