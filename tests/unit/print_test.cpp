// Printing whole columns of numbers, against fmt and the standard library.
#include <doctest/doctest.h>

#include <charconv>
#include <cmath>
#include <random>

#include "common/format.hpp"
#include "vector/conversion.hpp"
#include "vector_targets.hpp"

namespace hiveless {
namespace {

template <typename Check>
void at_each_length(const Check& check) {
  on_each_vector_target([&] {
    std::mt19937_64 random(8);
    for (int digits = 1; digits <= 19; ++digits) check(random, digits);
  });
}

int64_t random_integer(std::mt19937_64& random, int digits) {
  const auto value = static_cast<int64_t>(random());
  return digits > kMaxDecimal64Digits ? value : value % kPowersOfTen64[random() % 3 == 0 ? random() % digits : digits];
}

std::string with_point(int64_t value, size_t scale, size_t min_scale) {
  std::string digits = format_text("{:0{}}", magnitude(value), scale + 1);
  std::string fraction = digits.substr(digits.size() - scale);
  fraction.resize(std::max(fraction.find_last_not_of('0') + 1, min_scale), '0');
  digits.resize(digits.size() - scale);
  return (value < 0 ? "-" : "") + digits + (fraction.empty() ? "" : ".") + fraction;
}

TEST_CASE("exact numbers print with their digits, at any length and scale") {
  at_each_length([](std::mt19937_64& random, int digits) {
    for (const int scale : {0, 1, 7, 8, 15, 16, 18}) {
      Arena arena;
      const auto min_scale = static_cast<uint8_t>(scale == 0 ? 0 : random() % 30);
      Vector column = allocate_vector({TypeId::decimal, 0, min_scale}, PhysicalType::decimal64, 300, arena);
      column.scale = scale;
      for (size_t i = 0; i < column.size; ++i) column.integers()[i] = random_integer(random, digits);
      if (digits == 19) column.integers()[0] = INT64_MIN;
      for (const Vector& form : {column, convert_to_numbers(column, arena)}) {
        const StringSpan cells = print_values(form, arena);
        for (size_t i = 0; i < cells.size(); ++i) {
          const std::string expected = with_point(column.integers()[i], scale, min_scale);
          if (cells[i] != expected) FAIL(std::string(cells[i]), " is not ", expected);
        }
      }
    }
  });
}

// For magnitudes that print without an exponent.
std::string shortest_plainly(double value) {
  std::array<char, 64> text{};
  const std::string scientific(text.data(),
                               std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr);
  std::string digits = scientific.substr(0, scientific.find('e'));
  std::erase(digits, '.');
  const int exponent = std::stoi(scientific.substr(scientific.find('e') + 1));
  const int scale = static_cast<int>(digits.size()) - (value < 0 ? 2 : 1) - exponent;
  return scale > 0 ? with_point(std::stoll(digits), scale, 1) : digits + std::string(-scale, '0') + ".0";
}

TEST_CASE("doubles print in their shortest digits, however long and short ones are mixed") {
  at_each_length([](std::mt19937_64& random, int digits) {
    Arena arena;
    const Vector column = allocate_vector(kDoubleType, PhysicalType::float64, 3000, arena);
    for (size_t i = 0; i < column.size; ++i) {
      column.reals()[i] =
          static_cast<double>(random_integer(random, digits)) / kPowersOfTenDouble[random() % (digits + 4)];
      column.nulls[i] = i % 700 == 1 ? 1 : 0;
    }
    const StringSpan cells = print_values(column, arena);
    for (size_t i = 0; i < cells.size(); ++i) {
      const double value = column.reals()[i];
      const std::string cell(cells[i]);
      const bool is_tiny = value != 0 && std::abs(value) < 1e-7;
      const bool is_right = column.nulls[i] != 0 ? is_null_text(cells[i])
                            : is_tiny            ? cell.find("E-") != std::string::npos && std::stod(cell) == value
                                                 : cell == shortest_plainly(value);
      if (!is_right) FAIL(cell, " is not ", format_text("{}", value));
    }
  });
}

TEST_CASE("doubles print in their shortest digits at every binary exponent, and beside powers of two and ten") {
  std::mt19937_64 random(9);
  std::vector<double> values;
  const auto add_neighborhood = [&](double center) {
    values.insert(values.end(), {std::nextafter(center, 0.0), center, std::nextafter(center, INFINITY)});
  };
  for (int exponent = -23; exponent < 59; ++exponent) {
    add_neighborhood(std::ldexp(1.0, exponent));
    // Few significant bits make exact ties between two shortest candidates likely.
    for (int i = 0; i < 4000; ++i) {
      const int bits = i % 2 == 0 ? 52 : 1 + static_cast<int>(random() % 52);
      values.push_back(std::ldexp(static_cast<double>(random() >> (64 - bits) | uint64_t{1} << bits), exponent - bits));
    }
  }
  for (int exponent = -6; exponent < 18; ++exponent) add_neighborhood(std::stod(format_text("1e{}", exponent)));
  Arena arena;
  const Vector column = allocate_vector(kDoubleType, PhysicalType::float64, values.size(), arena);
  std::ranges::copy(values, column.reals());
  const StringSpan cells = print_values(column, arena);
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] != shortest_plainly(values[i])) FAIL(std::string(cells[i]), " is not ", format_text("{}", values[i]));
  }
}

}  // namespace
}  // namespace hiveless
