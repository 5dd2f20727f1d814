// Include before Highway's headers, in files that are compiled once per VectorTarget. Highway's own dispatch is in its
// shared library, which takes longer to load than a small query takes to run.
#pragma once

#define HWY_IS_DEBUG_BUILD 0
#define HWY_WANT_AVX3_DL
#define HWY_DISABLED_TARGETS (~(HWY_STATIC_CHOICES | HWY_SSE4 | HWY_AVX2 | HWY_AVX3_DL))
#define HWY_STATIC_CHOICES (HWY_SCALAR | HWY_EMU128 | HWY_NEON)

#include <array>

#include "common/simd.hpp"

namespace hiveless {

template <typename Function>
Function* choose_vector_function(const std::array<Function*, 4>& by_target) {
  Function* chosen = by_target[static_cast<size_t>(vector_target)];
  return chosen != nullptr ? chosen : by_target[0];
}

}  // namespace hiveless

#define HIVELESS_DISPATCH(function)                                                          \
  choose_vector_function<decltype(HWY_STATIC_DISPATCH(function))>(                           \
      {&HWY_STATIC_DISPATCH(function), HWY_CHOOSE_SSE4(function), HWY_CHOOSE_AVX2(function), \
       HWY_CHOOSE_AVX3_DL(function)})
