#include "execution/profiler.hpp"

#include <algorithm>

#include "common/check.hpp"
#include "common/profile_counters.hpp"

namespace hiveless {

void Profiler::record(const PlanNode& node, size_t output_row_count, size_t memory_bytes) {
  if (!is_enabled()) return;
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point previous_time;
  const Clock::time_point now = Clock::now();
  const std::scoped_lock lock(mutex_);
  // The first call for a query discards what the thread did before it.
  if (profile_->operators.empty()) {
    previous_time = now;
    spilled_byte_counter = 0;
    encoder_counters = {};
  }
  OperatorStatistics& statistics = profile_->operators[&node];
  statistics.output_row_count += output_row_count;
  if (previous_time != Clock::time_point()) statistics.thread_time += now - previous_time;
  statistics.peak_memory_bytes = std::max<uint64_t>(statistics.peak_memory_bytes, memory_bytes);
  statistics.spilled_bytes += spilled_byte_counter.exchange(0);
  statistics.copied_bytes += encoder_counters.copied_bytes;
  statistics.encoded_bytes += encoder_counters.encoded_bytes;
  encoder_counters = {.is_enabled = true};
  previous_time = now;
}

void ObservedEdge::consume(Batch& batch, Selection rows, Task& task) {
  HIVELESS_DEBUG_CHECK(std::ranges::adjacent_find(rows, std::greater_equal()) == rows.end());
  HIVELESS_DEBUG_CHECK(std::ranges::equal(
      batch.schema(), producer_.columns,
      [](const Field& field, const BoundColumn& column) { return field.type == column.field.type; }));
  profiler_.record(producer_);
  get_next().consume(batch, rows, task);
  profiler_.record(consumer_);
  profiler_.record(producer_, rows.size());
}

}  // namespace hiveless
