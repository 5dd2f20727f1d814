// What the functions of dates share.
#pragma once

#include "functions/kernel/node.hpp"

namespace hiveless {

// One of `months` and `seconds` is 0.
struct TimeUnit {
  std::string_view names;
  int64_t months;
  int64_t seconds;
};

// Throws UsageError.
TimeUnit get_time_unit(std::string_view name);

// Returns `seconds` if it is in the years 0 to 9999. Otherwise reports `amount`, the value of operand `operand_index`
// in row `i`, as an error.
std::optional<int64_t> check_calendar_range(KernelContext& call, size_t i, Int128 seconds, size_t operand_index,
                                            int64_t amount, std::string_view advice = {});

// Returns the time, in seconds since 1970, of the first call in this process.
int64_t get_process_start_time();

}  // namespace hiveless
