// Assertions for programmer errors. Invalid input throws Error or UsageError instead.
#pragma once

#include <source_location>
#include <string_view>

namespace hiveless {

#ifdef HIVELESS_DEBUG_CHECKS
inline constexpr bool kDebugChecks = true;
#else
inline constexpr bool kDebugChecks = false;
#endif

// Throws std::logic_error, so that the query fails without committing any output.
[[noreturn]] void throw_check_failure(std::string_view condition,
                                      std::source_location location = std::source_location::current());

}  // namespace hiveless

// Evaluated in every build; use it outside per-row loops.
#define HIVELESS_CHECK(condition) ((condition) ? void() : ::hiveless::throw_check_failure(#condition))

// Evaluated only in debug and sanitizer builds.
#define HIVELESS_DEBUG_CHECK(condition) HIVELESS_CHECK(!::hiveless::kDebugChecks || (condition))
