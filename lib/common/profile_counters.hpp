// Byte counts that low layers record, and that the executor's profiler attributes to operators.
#pragma once

#include <atomic>
#include <cstdint>

namespace hiveless {

struct EncoderCounters {
  bool is_enabled = false;  // counting takes an extra pass over the output
  uint64_t copied_bytes = 0;
  uint64_t encoded_bytes = 0;
};

inline constinit thread_local EncoderCounters encoder_counters;
inline constinit std::atomic<uint64_t> spilled_byte_counter = 0;

}  // namespace hiveless
