// The nodes of the operators. Each converts its operands, and throws UsageError for those it cannot take.
#pragma once

#include "functions/kernel/expression_set.hpp"

namespace hiveless {

// Applies `operators` from left to right: + - * / % & | ^, and 'd' for div.
const Node& make_arithmetic(ExpressionSet& expressions, std::string_view operators, const Nodes& operands);

// A bit for each outcome that makes a comparison true.
enum Comparison : uint8_t { kLess = 1, kEqual = 2, kGreater = 4 };
const Node& compare(ExpressionSet& expressions, int outcomes, const Node& left, const Node& right);
// `<=>`
const Node& make_null_safe_equal(ExpressionSet& expressions, const Node& left, const Node& right);
const Node& is_in(ExpressionSet& expressions, const Node& subject, std::span<const Node* const> list);

// Two nodes in the types in which they compare: both text, both numbers or both times.
std::pair<const Node*, const Node*> make_comparable(ExpressionSet& expressions, const Node& left, const Node& right);

// Each operand is evaluated only for the rows that the earlier ones leave open.
const Node& all_of(ExpressionSet& expressions, const Nodes& conditions);
const Node& any_of(ExpressionSet& expressions, const Nodes& conditions);
const Node& make_not(ExpressionSet& expressions, const Node& condition);
const Node& is_null(ExpressionSet& expressions, const Node& node);

// Conditions and values in turn, then the value for the remaining rows.
const Node& make_case(ExpressionSet& expressions, Nodes operands);
const Node& make_coalesce(ExpressionSet& expressions, const Nodes& values);

}  // namespace hiveless
