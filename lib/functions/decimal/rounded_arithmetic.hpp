// Decimal arithmetic whose exact result may need more than 38 digits before it is rounded.
#pragma once

#include "types/number.hpp"

namespace hiveless {

// Returns `a symbol b` for + - * or /, rounded half up to `scale` digits after the point. Returns nothing for a zero
// divisor, and for a result of more than kMaxDigits digits.
std::optional<Number> compute_rounded(char symbol, const Number& a, const Number& b, int scale);

}  // namespace hiveless
