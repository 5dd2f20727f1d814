// The patterns of `like`: % for any text, _ for one character, and \% and \_ for those signs themselves.
#pragma once

#include "functions/registry.hpp"

namespace hiveless {

const Node& build_like(Arguments& call);

}  // namespace hiveless
