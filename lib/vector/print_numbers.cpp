#include "vector/print_numbers.hpp"

#include <bit>
#include <cmath>

#include "types/number_text.hpp"
#include "types/plain_numbers.hpp"

namespace hiveless {
namespace {

constexpr double kMaxScalableDouble = 1e15;

constexpr auto kPowersOfFive = [] {
  std::array<uint64_t, PlainNumbers::kMaxScale + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 5 * powers[i - 1];
  return powers;
}();

// Like shortest_digits(), but without a branch and with trailing zeros, from kMinPlainDouble to kMaxScalableDouble.
//
// There, the exact value times a power of ten fits 128 bits. The power makes the gap between adjacent doubles 1 to 10,
// so at most one multiple of ten reads back as the value. Without one, the nearest integer is the shortest.
ShortestDigits scale_to_shortest_digits(double value) {
  constexpr uint64_t kHiddenBit = uint64_t{1} << 52;
  const auto bits = std::bit_cast<uint64_t>(value);
  const int fraction_bits = 1075 - static_cast<int>(bits >> 52);
  const int scale = (fraction_bits * 315'653 >> 20) + 1;  // rounds fraction_bits * log10(2) up
  // In these fixed-point numbers, 1 is 2^shift.
  const int shift = (fraction_bits - scale) & 63;
  const uint64_t one = uint64_t{1} << shift;
  const uint64_t gap = kPowersOfFive[scale];
  const __uint128_t scaled = __uint128_t{(bits & (kHiddenBit - 1)) | kHiddenBit} * gap;
  const auto integer = static_cast<uint64_t>(scaled >> shift);
  const uint64_t fraction = static_cast<uint64_t>(scaled) & (one - 1);
  const uint64_t nearest = integer + ((fraction + one / 2 - 1 + (integer & 1)) >> shift);
  const uint64_t last_digit = integer % 10;
  const uint64_t distance_below = last_digit << shift | fraction;
  const uint64_t rounds_down = distance_below <= gap / 2 ? 1 : 0;
  const uint64_t rounds_up = 10 * one - distance_below <= gap / 2 ? 1 : 0;
  const uint64_t multiple = integer - last_digit + 10 * rounds_up;
  return {static_cast<int64_t>(nearest ^ ((nearest ^ multiple) & -(rounds_down | rounds_up))), -scale};
}

// Formats a vector in groups. The few numbers that are not plain are printed afterwards, one by one.
class NumberPrinter {
 public:
  NumberPrinter(const Vector& column, Arena& arena)  // NOLINT(cppcoreguidelines-pro-type-member-init)
      : column_(column),
        arena_(arena),
        min_scale_(column.physical_type == PhysicalType::float64 ? 1 : column.type.scale) {}

  void print(size_t first, std::span<std::string_view> cells) {
    other_count_ = 0;
    if (column_.physical_type == PhysicalType::float64) {
      take_doubles({column_.reals() + first, cells.size()});
    } else if (column_.physical_type == PhysicalType::decimal64 &&
               std::max<int>(column_.scale, min_scale_) <= PlainNumbers::kMaxScale) {
      const int64_t* values = column_.integers() + first;
      for (size_t i = 0; i < cells.size(); ++i) set_signed(i, values[i]);
      plain_.scales.fill(column_.scale);
    } else {
      for (size_t i = 0; i < cells.size(); ++i) take_number(i, column_.number(first + i));
    }
    plain_.print(std::min(min_scale_, PlainNumbers::kMaxScale), cells, arena_);
    for (const size_t i : std::span(others_).first(other_count_)) cells[i] = print_other(column_.number(first + i));
    const uint8_t* nulls = column_.nulls + first;
    if (std::memchr(nulls, 1, cells.size()) == nullptr) return;
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = nulls[i] != 0 ? kNullText : cells[i];
  }

 private:
  void set_signed(size_t i, int64_t digits) {
    plain_.magnitudes[i] = digits < 0 ? 0 - static_cast<uint64_t>(digits) : digits;
    plain_.negative[i] = digits < 0 ? 1 : 0;
  }

  void take_number(size_t i, const Number& number) {
    const bool is_plain = number.exact && fits_64_bits(number.digits) &&
                          std::max<int>(number.scale, min_scale_) <= PlainNumbers::kMaxScale;
    set_signed(i, is_plain ? static_cast<int64_t>(number.digits) : 0);
    plain_.scales[i] = is_plain ? number.scale : 0;
    if (!is_plain) others_[other_count_++] = i;
  }

  // Returns false unless all values have at most 8 decimals and are small. No two decimals of up to 15 digits read as
  // the same double, so one that reads back is the shortest.
  bool try_take_short_doubles(std::span<const double> values) {
    for (size_t i = 0; i < values.size(); ++i) {
      const double value = std::abs(values[i]);
      const double capped = value < 9e6 ? value : 9e6;
      const auto rounded = static_cast<int64_t>(capped * 1e8 + 0.5);  // NOLINT(bugprone-incorrect-roundings)
      const bool needs_exponent = static_cast<uint64_t>(rounded - 1) < 9;
      if (static_cast<double>(rounded) / 1e8 != value || needs_exponent) return false;
      plain_.magnitudes[i] = rounded;
    }
    plain_.scales.fill(8);
    return true;
  }

  void take_doubles(std::span<const double> values) {
    const bool as_float = is_float(column_.type);
    for (size_t i = 0; i < values.size(); ++i) plain_.negative[i] = std::signbit(values[i]) ? 1 : 0;
    if (!as_float && try_take_short_doubles(values)) return;
    for (size_t i = 0; i < values.size(); ++i) {
      const double value = std::abs(values[i]);
      ShortestDigits shortest{};
      if (!as_float && value >= kMinPlainDouble && value < kMaxScalableDouble) [[likely]] {
        shortest = scale_to_shortest_digits(value);
      } else if (value >= kMinPlainDouble && value < 1e18) {
        shortest = as_float ? shortest_digits(static_cast<float>(value)) : shortest_digits(value);
        if (shortest.exponent > 0) shortest = {shortest.digits * kPowersOfTen64[shortest.exponent], 0};
      } else if (value != 0) {
        others_[other_count_++] = i;
      }
      plain_.magnitudes[i] = shortest.digits;
      plain_.scales[i] = -shortest.exponent;
    }
  }

  std::string_view print_other(const Number& number) {
    std::array<char, kNumberCapacity> text{};
    const char* end = number.exact ? print_decimal(text.data(), number, column_.type.scale)
                                   : print_double(text.data(), number.real, is_float(column_.type));
    return arena_.copy({text.data(), end});
  }

  const Vector& column_;
  Arena& arena_;
  int min_scale_;
  PlainNumbers plain_;
  std::array<uint8_t, PlainNumbers::kMaxCount> others_;
  size_t other_count_ = 0;
};

}  // namespace

StringSpan print_numbers(const Vector& column, Arena& arena) {
  const auto cells = arena.allocate_array<std::string_view>(column.size);
  NumberPrinter printer(column, arena);
  for (size_t first = 0; first < cells.size(); first += PlainNumbers::kMaxCount)
    printer.print(first, cells.subspan(first, std::min(PlainNumbers::kMaxCount, cells.size() - first)));
  return cells;
}

}  // namespace hiveless
