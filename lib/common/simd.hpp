// SIMD byte searches with run-time dispatch.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace hiveless {

enum class VectorTarget : uint8_t { baseline, sse4, avx2, avx512 };

// Returns the targets that this processor supports, fastest last.
std::vector<VectorTarget> get_supported_vector_targets();

// The active target. Tests assign it to cover each one.
extern VectorTarget vector_target;

// Matches any of `bytes` (at most seven) and, with `controls`, every byte below 0x20.
struct ByteSet {
  std::string_view bytes;
  bool controls = false;
};

// Sets found[i] to 1 if the padded cells[i] contains a byte of `set`, else leaves it. Returns whether any cell does.
bool mark_cells_holding(std::span<const std::string_view> cells, ByteSet set, std::span<uint8_t> found);

// Sets found[i] to whether the padded cells[i] contains `text`, which must be padded and not empty.
void mark_cells_containing(std::span<const std::string_view> cells, std::string_view text, std::span<uint8_t> found);

// Copies padded text with one byte replaced by another, overwriting up to kPadding bytes beyond the copy.
void copy_replacing(std::string_view text, char from, char to, char* copy);

}  // namespace hiveless
