// The base of operators that consume all input before they emit a row.
#pragma once

#include "execution/batch_emitter.hpp"

namespace hiveless {

class BlockingOperator : public Operator {
 public:
  void start_input() final {
    if (!std::exchange(is_started_, true)) create_state(reservation_.grow_to_available());
  }

  void finish_input() final {
    start_input();
    reservation_.shrink_to(get_memory_bytes());
    emit_result();
  }

 protected:
  explicit BlockingOperator(const OperatorSetup& setup)
      : setup_(setup), emitter_(setup), ordinals_(setup.get_thread_count()), reservation_(setup.context.memory) {}

  // Called once, when the first input is about to arrive. The state must spill past `memory_bytes`.
  virtual void create_state(size_t memory_bytes) = 0;
  // By now the reservation has shrunk to get_memory_bytes(), which leaves the rest to the next pipeline's sink.
  virtual void emit_result() = 0;

  const OperatorSetup setup_;
  BatchEmitter emitter_;
  OrdinalGenerator ordinals_;
  MemoryReservation reservation_;

 private:
  bool is_started_ = false;
};

}  // namespace hiveless
