// Hive's precision and scale for the exact result of decimal arithmetic.
#pragma once

#include "functions/kernel/expression_set.hpp"

namespace hiveless {

inline constexpr LogicalType kIntType{TypeId::integer, 32};
inline constexpr LogicalType kFloatType{TypeId::floating, 32};

constexpr LogicalType make_decimal_type(int precision, int scale) {
  return {TypeId::decimal, 0, static_cast<uint8_t>(scale), static_cast<uint16_t>(precision)};
}

// Returns the decimal digits of the magnitude; 0 has one.
int count_digits(Int128 value);

// Returns the most digits that a value of an integer or decimal type has.
int get_precision(LogicalType type);

// Returns the type of an exact operand as a decimal. An integer constant counts only its own digits.
LogicalType get_decimal_operand_type(const Node& operand);

// For the operators + - * / and %. The precision, as `length`, and the scale may exceed kMaxDigits.
LogicalType get_decimal_result_type(char symbol, LogicalType a, LogicalType b);

// Returns `a symbol b` rounded half up to the decimal `type`, and NULL where that overflows or divides by zero.
const Node& make_rounded_arithmetic(ExpressionSet& expressions, char symbol, const Nodes& operands, LogicalType type);

}  // namespace hiveless
