// Prints many numbers at once, of those that need neither an exponent nor more than 64 bits.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "memory/arena.hpp"

namespace hiveless {

// Number i is magnitudes[i] / 10^scales[i].
struct PlainNumbers {
  static constexpr size_t kMaxCount = 256;
  static constexpr int kMaxScale = 23;

  std::array<uint64_t, kMaxCount> magnitudes;
  std::array<uint8_t, kMaxCount> scales;
  std::array<uint8_t, kMaxCount> negative;

  // Prints as many as there are cells, as print_decimal() would. `min_scale` is at most kMaxScale.
  void print(int min_scale, std::span<std::string_view> cells, Arena& arena) const;
};

}  // namespace hiveless
