#include "types/java_double.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "types/number_text.hpp"

namespace hiveless {

char* print_java_double(char* to, double value, bool as_float) {
  const double size = std::abs(value);
  if (!std::isfinite(value) || value == 0 || (size >= 1e-3 && size < 1e7)) return print_double(to, value, as_float);
  const auto [digits, exponent] = as_float ? shortest_digits(static_cast<float>(value)) : shortest_digits(value);
  // Java prints at least two digits, and for the smallest subnormal numbers the nearest second one is not 0.
  if (std::abs(digits) < 10 && size < (as_float ? 1e-40 : 1e-320)) {
    char* end = std::to_chars(to, to + kNumberCapacity, value, std::chars_format::scientific, 1).ptr;
    std::ranges::replace(to, end, 'e', 'E');
    return end;
  }
  const auto places =
      static_cast<int>(std::ranges::upper_bound(kPowersOfTen64, std::abs(digits)) - kPowersOfTen64.begin()) - 1;
  to = print_decimal(to, make_exact_number(digits, places), 1);
  return print_integer(store(to, 'E'), exponent + places);
}

}  // namespace hiveless
