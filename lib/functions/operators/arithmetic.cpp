// Arithmetic in 64 bits while a whole batch fits them, and otherwise to 38 digits or in doubles.

#include <cmath>

#include "common/format.hpp"
#include "functions/decimal/rounded_arithmetic.hpp"
#include "functions/kernel/kernel.hpp"
#include "functions/operators/conversions.hpp"
#include "functions/operators/decimal_precision.hpp"
#include "functions/operators/operators.hpp"
#include "vector/conversion.hpp"

namespace hiveless {
namespace {

using OperandPair = std::array<Vector, 2>;

bool is_bitwise(char symbol) { return symbol == '&' || symbol == '|' || symbol == '^'; }

// Returns the type of `operand` for get_result_type(), in which an integer beside a decimal counts as a decimal.
LogicalType get_operand_type(const Node& operand, LogicalType other) {
  return operand.type.id == TypeId::integer && other.id == TypeId::decimal ? get_decimal_operand_type(operand)
                                                                           : operand.type;
}

// A decimal result has Hive's precision if that is at most 38. Otherwise it is unbounded, and keeps its exact scale.
LogicalType get_result_type(char symbol, LogicalType a, LogicalType b) {
  if (symbol == 'd' || is_bitwise(symbol)) return kIntegerType;
  if (symbol == '/' || a.id == TypeId::floating || b.id == TypeId::floating) return kDoubleType;
  if (a.id == TypeId::integer && b.id == TypeId::integer) return kIntegerType;
  if (a.id == TypeId::number || b.id == TypeId::number) return kNumberType;
  const LogicalType exact = get_decimal_result_type(symbol, a, b);
  if (exact.scale > kMaxDigits) return kNumberType;
  return exact.length <= kMaxDigits ? exact : make_decimal_type(0, exact.scale);
}

// `overflows(x, y, result, null)` does one row.
template <typename Operation>
std::optional<Vector> combine_integers(KernelContext& call, const OperandPair& pair, int scale, Operation overflows) {
  uint8_t* nulls = combine_null_masks(pair, call.size(), call.arena());
  Vector result = allocate_vector(call.node.type, PhysicalType::decimal64, call.size(), call.arena(), nulls);
  result.scale = scale;
  const int64_t* x = pair[0].integers();
  const int64_t* y = pair[1].integers();
  int64_t* values = result.integers();
  for (size_t i = 0, size = call.size(); i < size; ++i) {
    if (overflows(x[i], y[i], values[i], nulls[i])) return std::nullopt;
  }
  return result;
}

std::optional<Vector> compute_in_64_bits(KernelContext& call, char symbol, const OperandPair& pair) {
  if (symbol == '*') {
    const int scale = pair[0].scale + pair[1].scale;
    if (scale > kMaxDecimal64Digits) return std::nullopt;
    return combine_integers(call, pair, scale, [](int64_t x, int64_t y, int64_t& to, uint8_t&) {
      return __builtin_mul_overflow(x, y, &to);
    });
  }
  const int scale = std::max(pair[0].scale, pair[1].scale);
  const auto left = rescale_vector(pair[0], scale, call.arena());
  const auto right = rescale_vector(pair[1], scale, call.arena());
  if (!left || !right) return std::nullopt;
  const OperandPair aligned{*left, *right};
  if (symbol == '+') {
    return combine_integers(call, aligned, scale, [](int64_t x, int64_t y, int64_t& to, uint8_t&) {
      return __builtin_add_overflow(x, y, &to);
    });
  }
  if (symbol == '-') {
    return combine_integers(call, aligned, scale, [](int64_t x, int64_t y, int64_t& to, uint8_t&) {
      return __builtin_sub_overflow(x, y, &to);
    });
  }
  if (is_bitwise(symbol)) {
    return combine_integers(call, aligned, 0, [symbol](int64_t x, int64_t y, int64_t& to, uint8_t&) {
      to = symbol == '&' ? x & y : symbol == '|' ? x | y : x ^ y;
      return false;
    });
  }
  return combine_integers(call, aligned, symbol == '%' ? scale : 0,
                          [symbol](int64_t x, int64_t y, int64_t& to, uint8_t& null) {
                            if (x == INT64_MIN) return true;
                            if (y == 0) null = 1;
                            to = y == 0 ? 0 : symbol == '%' ? x % y : x / y;
                            return false;
                          });
}

Vector compute_in_doubles(KernelContext& call, char symbol, const OperandPair& pair) {
  const double* x = convert_to_float64(pair[0], call.arena()).reals();
  const double* y = convert_to_float64(pair[1], call.arena()).reals();
  switch (symbol) {
    case '+':
      return map_reals(call, pair, [=](size_t i) { return x[i] + y[i]; });
    case '-':
      return map_reals(call, pair, [=](size_t i) { return x[i] - y[i]; });
    case '*':
      return map_reals(call, pair, [=](size_t i) { return x[i] * y[i]; });
    case '/':
      return map_reals(call, pair, [=](size_t i) { return y[i] == 0 ? std::nullopt : std::optional(x[i] / y[i]); });
    default:
      return map_reals(call, pair,
                       [=](size_t i) { return y[i] == 0 ? std::nullopt : std::optional(std::fmod(x[i], y[i])); });
  }
}

Vector apply_operator(KernelContext& call, char symbol, const OperandPair& pair) {
  const bool any_real =
      pair[0].physical_type == PhysicalType::float64 || pair[1].physical_type == PhysicalType::float64;
  if (symbol == '/' || (any_real && symbol != 'd')) return compute_in_doubles(call, symbol, pair);
  if (pair[0].physical_type == PhysicalType::decimal64 && pair[1].physical_type == PhysicalType::decimal64) {
    if (const auto result = compute_in_64_bits(call, symbol, pair)) return *result;
  }
  return map_numbers(call, pair, [&](size_t i) -> std::optional<Number> {
    const Number x = pair[0].number(i);
    const Number y = pair[1].number(i);
    if (symbol == '+' || symbol == '-')
      return check_exact_result(call, i, add(x, symbol == '+' ? y : negate_number(y)));
    if (symbol == '*') return check_exact_result(call, i, multiply(x, y));
    if (is_zero(y)) return std::nullopt;
    return check_exact_result(call, i, symbol == '%' ? remainder(x, y) : divide_to_integer(x, y));
  });
}

}  // namespace

const Node& make_arithmetic(ExpressionSet& expressions, std::string_view operators, const Nodes& operands) {
  Nodes numbers;
  for (const Node* operand : operands) {
    numbers.push_back(is_bitwise(operators[0]) ? &as_integer(expressions, *operand)
                                               : &as_number(expressions, *operand));
  }
  LogicalType type = numbers[0]->type;
  for (size_t i = 0; i < operators.size(); ++i) {
    const Node& right = *numbers[i + 1];
    type = get_result_type(operators[i], i == 0 ? get_operand_type(*numbers[0], right.type) : type,
                           get_operand_type(right, type));
  }
  return expressions.add(format_text("arithmetic {}", operators), type, std::move(numbers),
                         [symbols = std::string(operators)](KernelContext& call) {
                           Vector result = call.operand(0);
                           for (size_t i = 0; i < symbols.size(); ++i) {
                             const Vector next = call.operand(i + 1);
                             result.type = get_result_type(symbols[i], result.type, next.type);
                             const Node step{.type = result.type, .label = call.node.label};
                             KernelContext step_call{call.evaluation, step, call.rows};
                             result = apply_operator(step_call, symbols[i], {result, next});
                           }
                           return result;
                         });
}

const Node& make_rounded_arithmetic(ExpressionSet& expressions, char symbol, const Nodes& operands, LogicalType type) {
  return expressions.add(format_text("rounded {}", symbol), type, operands, [symbol](KernelContext& call) {
    const OperandPair pair{call.operand(0), call.operand(1)};
    const LogicalType result_type = call.node.type;
    std::optional<Vector> result;
    if (symbol != '/' && pair[0].physical_type == PhysicalType::decimal64 &&
        pair[1].physical_type == PhysicalType::decimal64) {
      result = compute_in_64_bits(call, symbol, pair);
    }
    if (!result) {
      result = map_numbers(call, pair, [&](size_t i) -> std::optional<Number> {
        const auto x = round_to_exact(pair[0].number(i), kMaxDigits, Rounding::half_up);
        const auto y = round_to_exact(pair[1].number(i), kMaxDigits, Rounding::half_up);
        return x && y ? compute_rounded(symbol, *x, *y, result_type.scale) : std::nullopt;
      });
    }
    return fit_to_decimal(*result, result_type, call.arena()).column;
  });
}

}  // namespace hiveless
