#include "functions/operators/decimal_precision.hpp"

#include <algorithm>

namespace hiveless {

int count_digits(Int128 value) {
  const auto power = std::ranges::upper_bound(kPowersOfTen128, value < 0 ? -value : value);
  return std::max(static_cast<int>(power - kPowersOfTen128.begin()), 1);
}

int get_precision(LogicalType type) {
  if (type.id == TypeId::decimal) return type.length == 0 ? kMaxDigits : type.length;
  return type.bits == 8 ? 3 : type.bits == 16 ? 5 : type.bits == 32 ? 10 : type.bits == 64 ? 19 : kMaxDigits;
}

LogicalType get_decimal_operand_type(const Node& operand) {
  const auto constant = operand.type.id == TypeId::integer ? get_constant_number(operand) : std::nullopt;
  if (!constant) return make_decimal_type(get_precision(operand.type), operand.type.scale);
  return make_decimal_type(count_digits(normalize_number(*constant).digits), 0);
}

LogicalType get_decimal_result_type(char symbol, LogicalType a, LogicalType b) {
  constexpr int kMinQuotientScale = 6;
  const int left_digits = get_precision(a) - a.scale;
  const int right_digits = get_precision(b) - b.scale;
  if (symbol == '*') return make_decimal_type(get_precision(a) + get_precision(b) + 1, a.scale + b.scale);
  if (symbol == '/') {
    const int scale = std::max(kMinQuotientScale, a.scale + get_precision(b) + 1);
    return make_decimal_type(left_digits + b.scale + scale, scale);
  }
  const int scale = std::max(a.scale, b.scale);
  const int integer_digits =
      symbol == '%' ? std::min(left_digits, right_digits) : std::max(left_digits, right_digits) + 1;
  return make_decimal_type(integer_digits + scale, scale);
}

}  // namespace hiveless
