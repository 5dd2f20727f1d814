// Formats a vector of numbers as text.
#pragma once

#include "vector/vector.hpp"

namespace hiveless {

// The vectorized equivalent of print_decimal() and print_double().
StringSpan print_numbers(const Vector& column, Arena& arena);

}  // namespace hiveless
