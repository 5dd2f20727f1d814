// The state of sum() and avg() over a moving frame. It is exact, so removing a value leaves no rounding error.
#pragma once

#include "execution/window/sorted_blocks.hpp"
#include "functions/aggregate/exact_sum.hpp"

namespace hiveless::window {

// A State of SlidingAggregator. It keeps one 128-bit total, and fails for values that this cannot hold: wide decimals,
// infinities, doubles of very different magnitudes, and a mix of doubles and exact numbers.
class SlidingSum {
 public:
  explicit SlidingSum(const CompiledCall& call) : type_(call.type), is_mean_(call.name != "sum") {}

  void clear() { total_ = {}; }

  void add_row(const AggregateInput& input, size_t index, int64_t /*row_index*/) { add_value(input.values, index, 1); }
  void remove_row(const AggregateInput& input, size_t index, int64_t /*row_index*/) {
    add_value(input.values, index, -1);
  }

  void begin_results(size_t count, Arena& arena) {
    results_ = arena.allocate_array<Result>(count);
    result_count_ = 0;
  }
  // Copying the whole struct would load its freshly stored words as vectors, which stalls store forwarding.
  void append_result() {
    Result& result = results_[result_count_++];
    result.low_digits = static_cast<uint64_t>(total_.digits);
    result.count = total_.count;
    result.high_digits = static_cast<int64_t>(total_.digits >> 64);
    result.unit = total_.unit;
  }
  std::optional<Vector> finish_results(Arena& arena) const;

 private:
  // That of a sum's digits: 2^`binary_exponent` for doubles, and otherwise 10^-`scale`.
  struct Unit {
    int16_t binary_exponent = 0;
    uint8_t scale = 0;
    PhysicalType physical_type = PhysicalType::decimal64;
  };
  struct Total {
    Int128 digits = 0;
    int64_t count = 0;
    Unit unit{};
  };
  struct Result {
    uint64_t low_digits;
    int64_t count;
    int64_t high_digits;
    Unit unit;

    Int128 get_digits() const { return Int128{high_digits} << 64 | low_digits; }
  };

  void add_value(const Vector& values, size_t index, int sign) {
    if (values.nulls[index] != 0) return;
    if (values.physical_type == PhysicalType::decimal64 && total_.unit.physical_type == PhysicalType::decimal64 &&
        values.scale == total_.unit.scale) [[likely]] {
      add_digits(Int128{values.integers()[index]} * sign);
    } else {
      add_rescaled_value(values, index, sign);
    }
    total_.count += sign;
  }
  void add_digits(Int128 digits) { has_failed_ |= __builtin_add_overflow(total_.digits, digits, &total_.digits); }
  void multiply_digits(Int128 factor) { has_failed_ |= __builtin_mul_overflow(total_.digits, factor, &total_.digits); }
  void add_rescaled_value(const Vector& values, size_t index, int sign);
  void add_double(double value);

  double compute_double(const Result& total, Arena& arena) const;
  static double divide_wide_digits(const Result& total, int64_t count, Arena& arena);
  std::optional<Vector> finish_sums(Arena& arena) const;

  LogicalType type_;
  bool is_mean_;
  Total total_;
  bool has_failed_ = false;
  std::span<Result> results_;
  size_t result_count_ = 0;
};

}  // namespace hiveless::window
