// Runs a check on each kind of vector instructions that this processor has, ending with the best.
#pragma once

#include <doctest/doctest.h>

#include "common/simd.hpp"

namespace hiveless {

template <typename Check>
void on_each_vector_target(const Check& check) {
  for (const VectorTarget target : get_supported_vector_targets()) {
    vector_target = target;
    CAPTURE(static_cast<int>(target));
    check();
  }
}

}  // namespace hiveless
