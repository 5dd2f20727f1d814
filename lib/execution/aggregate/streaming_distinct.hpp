// The streaming implementation of DistinctNode.
#pragma once

#include "execution/operator.hpp"

namespace hiveless {

// For KeptRow::first without a count: passes each new key's row on at once.
std::unique_ptr<Operator> make_streaming_distinct(const DistinctNode& distinct, const OperatorSetup& setup);

}  // namespace hiveless
