#pragma once

#include "functions/registry.hpp"

namespace hiveless {

// Hive's hash(): ObjectInspectorUtils.hashCode of each argument, combined as Java combines the members of a list.
const Node& build_hive_hash(Arguments& call);

}  // namespace hiveless
