// Copying and comparison of short byte strings, the innermost operations of most operators.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace hiveless {

// Every Arena allocation and Buffer is followed by this many readable bytes; a Buffer's are also writable. Text in such
// memory is called padded: code may load whole words and vectors past its end. All cells are padded.
inline constexpr size_t kPadding = 64;

template <typename T>
inline T load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <typename T>
inline char* store(char* to, T value) {
  std::memcpy(to, &value, sizeof value);
  return to + sizeof value;
}

// Copies padded `text` to `to`, overwriting up to kPadding bytes after the copy. Returns the end of the copy.
[[gnu::always_inline]] inline char* copy_padded(char* to, std::string_view text) {
  // Loads before it stores, because the padding of `text` may overlap the destination.
  using Lane = char __attribute__((vector_size(16)));
  const auto copy_32 = [&](size_t at) __attribute__((always_inline)) {
    const auto low = load<Lane>(text.data() + at);
    const auto high = load<Lane>(text.data() + at + sizeof low);
    store(store(to + at, low), high);
  };
  copy_32(0);
  if (text.size() > 32) {
    copy_32(32);
    if (text.size() > 64) std::memcpy(to + 64, text.data() + 64, text.size() - 64);
  }
  return to + text.size();
}

inline constexpr std::array<uint64_t, 4> kOnesThenZeros{~uint64_t{0}, ~uint64_t{0}, 0, 0};

// Returns a 16-byte mask whose first `size` bytes are 0xFF and whose other bytes are zero.
inline const char* get_short_text_mask(size_t size) {
  return reinterpret_cast<const char*>(kOnesThenZeros.data()) + 16 - size;
}

// Loads the word at `offset` (0 or 8) of padded text of at most 16 bytes. Bytes past the end are zero.
inline uint64_t load_short_text_word(std::string_view text, size_t offset) {
  return load<uint64_t>(text.data() + offset) & load<uint64_t>(get_short_text_mask(text.size()) + offset);
}

// Loads min(size, 8) bytes as a zero-extended little-endian word.
inline uint64_t load_prefix(const char* from, size_t size) {
  return load_short_text_word({from, size < 8 ? size : 8}, 0);
}

// Loads the first eight bytes of padded text as an integer with the same order.
inline uint64_t load_sort_prefix(std::string_view text) { return std::byteswap(load_prefix(text.data(), text.size())); }

// The mixing step of the hash functions.
inline uint64_t multiply_and_fold(uint64_t a, uint64_t b) {
  const __uint128_t product = static_cast<__uint128_t>(a) * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

[[gnu::always_inline]] inline bool equal_padded(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  b = {b.data(), size};
  if (size <= 16) {
    return ((load_short_text_word(a, 0) ^ load_short_text_word(b, 0)) |
            (load_short_text_word(a, 8) ^ load_short_text_word(b, 8))) == 0;
  }
  if (size > 32) return std::memcmp(a.data(), b.data(), size) == 0;
  const auto xor_words = [&](size_t at) { return load<uint64_t>(a.data() + at) ^ load<uint64_t>(b.data() + at); };
  return (xor_words(0) | xor_words(8) | xor_words(size - 16) | xor_words(size - 8)) == 0;
}

inline std::string_view drop_suffix(std::string_view text, size_t count) { return {text.data(), text.size() - count}; }

inline std::string_view trim_text(std::string_view text, std::string_view blanks = " \t") {
  while (!text.empty() && blanks.find(text.front()) != std::string_view::npos) text.remove_prefix(1);
  while (!text.empty() && blanks.find(text.back()) != std::string_view::npos) text.remove_suffix(1);
  return text;
}

}  // namespace hiveless
