// The parts of a URL, as java.net.URL finds them for Hive's parse_url.
#pragma once

#include "functions/registry.hpp"

namespace hiveless {

const Node& build_parse_url(Arguments& call);

}  // namespace hiveless
