// Collects per-operator statistics, and in debug builds verifies the batches that operators exchange.
#pragma once

#include <mutex>

#include "execution/executor.hpp"
#include "execution/operator.hpp"

namespace hiveless {

// Thread-safe. With a null profile it records nothing.
class Profiler {
 public:
  explicit Profiler(QueryProfile* profile) : profile_(profile) {}

  bool is_enabled() const { return profile_ != nullptr; }

  // Attributes the calling thread's time and byte counts since its previous call to `node`.
  void record(const PlanNode& node, size_t output_row_count = 0, size_t memory_bytes = 0);

 private:
  QueryProfile* profile_;
  std::mutex mutex_;
};

// The edge between two plan nodes.
class ObservedEdge : public StreamingOperator {
 public:
  ObservedEdge(Profiler& profiler, const PlanNode& producer, const PlanNode& consumer, Operator& next)
      : StreamingOperator(next), profiler_(profiler), producer_(producer), consumer_(consumer) {}

  void consume(Batch& batch, Selection rows, Task& task) override;

 private:
  Profiler& profiler_;
  const PlanNode& producer_;
  const PlanNode& consumer_;
};

}  // namespace hiveless
