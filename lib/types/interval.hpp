// Hive's text forms of intervals: `1-2` is 14 months, and `1 02:03:04.500000000` is a day and some seconds.
#pragma once

#include <optional>
#include <string_view>

#include "types/logical_type.hpp"
#include "types/number.hpp"

namespace hiveless {

// Returns the months or seconds of an interval of `type`.
std::optional<Number> parse_interval(std::string_view text, LogicalType type);

// May write kNumberCapacity bytes, and returns the end of its text.
char* print_interval(char* to, const Number& amount, LogicalType type);

}  // namespace hiveless
