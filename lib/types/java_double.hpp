// Doubles as Java's Double.toString and Float.toString print them.
#pragma once

namespace hiveless {

// Like print_double, but with an exponent outside 1e-3 to 1e7.
char* print_java_double(char* to, double value, bool as_float = false);

}  // namespace hiveless
