// Decimal digits eight at a time, in a 64-bit word whose lowest byte is the first digit. All text here is padded.
#pragma once

#include <algorithm>
#include <bit>

#include "common/bytes.hpp"
#include "types/number.hpp"

namespace hiveless {

inline constexpr uint64_t kEachByte = 0x0101010101010101;
inline constexpr uint64_t kHighBits = 0x80 * kEachByte;
inline constexpr uint64_t kZeroCharacters = '0' * kEachByte;

inline bool is_digit(char c) { return static_cast<unsigned char>(c - '0') < 10; }

// The eight bytes at `from`, with '0' to '9' turned into 0 to 9.
inline uint64_t load_digits(const char* from) { return load<uint64_t>(from) ^ kZeroCharacters; }

// The high bit of the first byte above 9 is set, and none before it.
inline uint64_t non_digits(uint64_t word) { return ((word + 0x76 * kEachByte) | word) & kHighBits; }

// Each multiplication combines adjacent values: digits into pairs, pairs into fours, fours into eight.
inline uint64_t join_digits(uint64_t word) {
  word = (word * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
  word = (word * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
  return word * (uint64_t{10000} << 32 | 1) >> 32;
}

// The reverse, for a value below 10^8. The multiplications divide by 100 and by 10.
inline uint64_t split_digits(uint32_t value) {
  uint64_t word = value / 10000 | uint64_t{value % 10000} << 32;
  uint64_t upper = (word * 10486 >> 20) & 0x0000007F0000007F;
  word = upper | (word - 100 * upper) << 16;
  upper = (word * 103 >> 10) & 0x000F000F000F000F;
  return upper | (word - 10 * upper) << 8;
}

// A cell of up to eight bytes as a word that ends in its last digit, with zeros before its first.
struct ShortInteger {
  uint64_t word;
  bool negative;
  bool valid;

  explicit ShortInteger(std::string_view cell) {
    word = load_digits(cell.data());
    negative = (word & 0xFF) == ('-' ^ '0');
    word = (word ^ (negative ? '-' ^ '0' : 0)) << ((0 - 8 * cell.size()) & 63);
    const size_t last = cell.size() - 1;
    valid = (non_digits(word) | ((last | (last - static_cast<size_t>(negative))) >> 3)) == 0;
  }

  int64_t value() const {
    const auto sign = -static_cast<int64_t>(negative);
    return (static_cast<int64_t>(join_digits(word)) ^ sign) - sign;
  }
};

// Appends to `value` the digits that start the `size` bytes at `from`, and returns how many there are.
inline size_t read_digit_run(const char* from, size_t size, uint64_t& value) {
  for (size_t done = 0;; done += 8) {
    const uint64_t word = load_digits(from + done);
    const size_t count = std::min<size_t>(std::countr_zero(non_digits(word)) / 8, size - done);
    const size_t half_shift = 32 - 4 * count;  // in two steps, since a shift by 64 is undefined
    value = value * kPowersOfTen64[count] + join_digits(word << half_shift << half_shift);
    if (count < 8 || done + 8 == size) return done + count;
  }
}

// Reads `[-]digits[.digits]` of up to kMaxDecimal64Digits digits. False for any other syntax.
inline bool read_plain_decimal(std::string_view cell, int64_t& digits, uint8_t& scale) {
  if (cell.size() - 1 > kMaxDecimal64Digits + 1) return false;
  const bool negative = cell[0] == '-';
  const char* start = cell.data() + static_cast<size_t>(negative);
  const size_t size = cell.size() - static_cast<size_t>(negative);
  uint64_t value = 0;
  const size_t integer_size = read_digit_run(start, size, value);
  const size_t after_point = integer_size + static_cast<size_t>((integer_size < size) & (start[integer_size] == '.'));
  const size_t fraction = read_digit_run(start + after_point, size - after_point, value);
  digits = static_cast<int64_t>(negative ? 0 - value : value);
  scale = fraction;
  return (after_point + fraction == size) & (integer_size + fraction - 1 < kMaxDecimal64Digits);
}

}  // namespace hiveless
