// Cancels the running statement from a signal handler.
#pragma once

#include "common/error.hpp"

namespace hiveless {

class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

// Async-signal-safe.
void request_interrupt();
void clear_interrupt();

// Called whenever a task starts or flushes, and by throw_if_cancelled(). A request stops all tasks of a run, and is
// cleared as the error leaves the outermost run, so that the cleanup that follows can run tasks.
void throw_if_interrupted();

}  // namespace hiveless
