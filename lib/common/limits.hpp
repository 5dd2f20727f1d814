// The documented limits. Input that exceeds one is rejected.
#pragma once

#include <cstddef>

namespace hiveless {

inline constexpr size_t kMaxRowBytes = size_t{64} << 20;
inline constexpr size_t kMaxColumns = 100'000;
inline constexpr size_t kMaxNesting = 1'000;
inline constexpr size_t kMaxPartitions = 1'000'000;  // written by one run

}  // namespace hiveless
