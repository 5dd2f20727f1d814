#include "parallel/interrupt.hpp"

#include <atomic>

namespace hiveless {
namespace {

std::atomic<bool> interrupt_flag = false;

}  // namespace

void request_interrupt() { interrupt_flag = true; }

void clear_interrupt() { interrupt_flag = false; }

void throw_if_interrupted() {
  if (interrupt_flag.load(std::memory_order_relaxed)) throw Interrupted();
}

}  // namespace hiveless
