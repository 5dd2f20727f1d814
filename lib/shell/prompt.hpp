// The interactive prompt.
#pragma once

#include "driver/session.hpp"

namespace hiveless {

// Reads and runs statements until QUIT or the end of the input. SIGINT cancels the current statement, or discards the
// one being typed. Unless `is_silent`, the elapsed time follows each statement.
void run_prompt(Session& session, bool is_silent);

}  // namespace hiveless
