#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <iterator>

namespace hiveless::generator {

// SplitMix64. The standard library's distributions differ between vendors, and floating point
// between processors, so every draw here is integer arithmetic. For the same reason, never draw in
// two arguments of one call: their order is up to the compiler.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // The draws that belong to one thing, such as a station: the same each time they are asked for.
  static Random of(uint64_t seed, uint64_t thing) { return Random(Random(seed).next() ^ Random(~thing).next()); }

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  int64_t below(int64_t count) { return static_cast<int64_t>(next() % static_cast<uint64_t>(count)); }
  int64_t between(int64_t low, int64_t high) { return low + below(high - low + 1); }
  bool one_in(int64_t count) { return below(count) == 0; }
  bool percent(int64_t share) { return below(100) < share; }

  // A number below `count`, with a chance of about 1 / (number + head), as in Zipf's law. A larger
  // `head`, which is a power of two, spreads the peak over more values.
  int64_t skewed(int64_t count, int64_t head = 1) {
    const int64_t octaves = 64 - std::countl_zero(static_cast<uint64_t>((count - 1 + head) / head));
    for (;;) {
      const int64_t first = head << below(octaves);
      const int64_t number = first + below(first) - head;
      if (number < count) return number;
    }
  }

  template <class List>
  auto pick(const List& list) {
    return list[below(std::ssize(list))];
  }

  // Favours the front of the list.
  template <class List>
  auto pick_skewed(const List& list) {
    return list[skewed(std::ssize(list))];
  }

 private:
  uint64_t state_;
};

}  // namespace hiveless::generator
