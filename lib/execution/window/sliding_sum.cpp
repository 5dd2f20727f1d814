#include "execution/window/sliding_sum.hpp"

#include <cmath>

namespace hiveless::window {

void SlidingSum::add_rescaled_value(const Vector& values, size_t index, int sign) {
  if (total_.count == 0) total_ = {.unit = {.physical_type = values.physical_type}};
  if (values.physical_type != total_.unit.physical_type || values.physical_type == PhysicalType::number) {
    has_failed_ = true;
  } else if (values.physical_type == PhysicalType::float64) {
    add_double(values.reals()[index] * sign);
  } else {
    if (values.scale > total_.unit.scale) multiply_digits(kPowersOfTen64[values.scale - total_.unit.scale]);
    total_.unit.scale = std::max(total_.unit.scale, values.scale);
    add_digits(Int128{values.integers()[index]} * kPowersOfTen64[total_.unit.scale - values.scale] * sign);
  }
}

void SlidingSum::add_double(double value) {
  constexpr int kMaxExponent = 800;  // far from overflow and from subnormal results; infinities and NaN exceed it
  constexpr int kMaxShift = 126 - 53;
  if (value == 0) return;
  const Term term = Term::from(value);
  if (total_.digits == 0) total_.unit.binary_exponent = static_cast<int16_t>(term.binary_exponent);
  const int shift = term.binary_exponent - total_.unit.binary_exponent;
  if (std::abs(term.binary_exponent) > kMaxExponent || std::abs(shift) > kMaxShift) {
    has_failed_ = true;
    return;
  }
  if (shift < 0) {
    multiply_digits(Int128{1} << -shift);
    total_.unit.binary_exponent = static_cast<int16_t>(term.binary_exponent);
  }
  add_digits(term.digits << std::max(shift, 0));
}

// Rounds once, as ExactSum does.
inline double SlidingSum::compute_double(const Result& total, Arena& arena) const {
  const int64_t count = is_mean_ ? total.count : 1;
  const auto digits = static_cast<int64_t>(total.low_digits);
  const double divisor = static_cast<double>(count) * static_cast<double>(kPowersOfTen64[total.unit.scale]);
  const auto dividend = static_cast<double>(digits);
  // Both operands are exact below the limit.
  constexpr auto kLimit = static_cast<double>(kMaxExactDoubleInteger);
  const bool is_exact = total.high_digits == digits >> 63 && std::abs(dividend) < kLimit && divisor < kLimit;
  const double quotient = is_exact ? dividend / divisor : divide_wide_digits(total, count, arena);
  return total.unit.binary_exponent == 0 ? quotient : std::ldexp(quotient, total.unit.binary_exponent);
}

double SlidingSum::divide_wide_digits(const Result& total, int64_t count, Arena& arena) {
  if (count == 1 && total.unit.scale == 0) return static_cast<double>(total.get_digits());
  ExactSum sum{};
  sum.add_decimal(total.get_digits(), total.unit.scale, arena);
  return sum.compute_mean(static_cast<uint64_t>(count));
}

std::optional<Vector> SlidingSum::finish_results(Arena& arena) const {
  if (has_failed_) return std::nullopt;
  if (type_.id != TypeId::floating) return finish_sums(arena);
  const Vector doubles = allocate_vector(type_, PhysicalType::float64, results_.size(), arena);
  for (size_t i = 0; i < results_.size(); ++i) {
    doubles.nulls[i] = results_[i].count == 0 ? 1 : 0;
    doubles.reals()[i] = results_[i].count == 0 ? 0 : compute_double(results_[i], arena);
  }
  return doubles;
}

std::optional<Vector> SlidingSum::finish_sums(Arena& arena) const {
  Vector sums = allocate_vector(type_, PhysicalType::decimal64, results_.size(), arena);
  const auto first_with_values = std::ranges::find_if(results_, [](const Result& total) { return total.count != 0; });
  sums.scale = first_with_values == results_.end() ? 0 : first_with_values->unit.scale;
  bool is_uniform = true;
  for (size_t i = 0; i < results_.size(); ++i) {
    const Result& total = results_[i];
    sums.nulls[i] = total.count == 0 ? 1 : 0;
    sums.integers()[i] = static_cast<int64_t>(total.get_digits());
    is_uniform &= total.count == 0 || (total.unit.physical_type == PhysicalType::decimal64 &&
                                       total.unit.scale == sums.scale && fits_64_bits(total.get_digits()));
  }
  if (is_uniform) return sums;
  const Vector numbers = allocate_vector(type_, PhysicalType::number, sums.size, arena, sums.nulls);
  for (size_t i = 0; i < results_.size(); ++i) {
    const Result& total = results_[i];
    const bool is_double = total.unit.physical_type == PhysicalType::float64;
    if (!is_double && magnitude(total.get_digits()) >= magnitude(kPowersOfTen128[kMaxDigits])) return std::nullopt;
    numbers.numbers()[i] = is_double ? make_double_number(compute_double(total, arena))
                                     : make_exact_number(total.get_digits(), total.unit.scale);
  }
  return compact_vector(numbers, arena);
}

}  // namespace hiveless::window
