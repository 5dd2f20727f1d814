// A node's values in another type. What is used as a number or a date must be one, or it is a row error; what is
// cast becomes NULL instead. All throw UsageError for types that never convert.
#pragma once

#include "functions/kernel/expression_set.hpp"

namespace hiveless {

// Of type string, so an empty cell is the empty string.
const Node& as_string(ExpressionSet& expressions, const Node& node);
const Node& as_number(ExpressionSet& expressions, const Node& node);
const Node& as_double(ExpressionSet& expressions, const Node& node);
// Integers as decimal64 with scale 0.
const Node& as_integer(ExpressionSet& expressions, const Node& node);
// A date or a timestamp.
const Node& as_time(ExpressionSet& expressions, const Node& node);
// Integer seconds as decimal64. With `bare_times`, a time of day needs no date.
const Node& as_seconds(ExpressionSet& expressions, const Node& node, bool bare_times = false);
const Node& as_condition(ExpressionSet& expressions, const Node& node);

// The type that can hold the values of all these nodes, and one of them in it.
LogicalType get_common_type(const Nodes& nodes);
const Node& as_type(ExpressionSet& expressions, const Node& node, LogicalType common);

const Node& cast(ExpressionSet& expressions, const Node& node, LogicalType type);

// A type's name for messages.
std::string describe_type(LogicalType type);

}  // namespace hiveless
