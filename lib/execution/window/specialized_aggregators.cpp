// The aggregates whose states can also remove a value.
#include "execution/window/frame_aggregator.hpp"
#include "execution/window/sliding_sum.hpp"
#include "functions/aggregate/order_statistic.hpp"
#include "functions/registry.hpp"
#include "vector/nested/nested_values.hpp"

namespace hiveless::window {
namespace {

// count(*), which reads no rows.
class FrameSizeAggregator : public FrameAggregator {
 public:
  std::optional<Vector> aggregate_frames(const Frames& frames, Arena& arena) override {
    const Vector counts = allocate_vector(kBigintType, PhysicalType::decimal64, frames.starts.size(), arena);
    for (size_t i = 0; i < counts.size; ++i) counts.integers()[i] = frames.ends[i] - frames.starts[i];
    return counts;
  }
};

class SlidingCount {
 public:
  explicit SlidingCount(const CompiledCall& /*call*/) {}

  void clear() { count_ = 0; }
  void add_row(const AggregateInput& input, size_t index, int64_t /*row_index*/) {
    count_ += input.values.is_masked(index) ? 0 : 1;
  }
  void remove_row(const AggregateInput& input, size_t index, int64_t /*row_index*/) {
    count_ -= input.values.is_masked(index) ? 0 : 1;
  }

  void begin_results(size_t count, Arena& arena) {
    results_ = allocate_vector(kBigintType, PhysicalType::decimal64, count, arena);
    next_result_ = results_.integers();
  }
  void append_result() { *next_result_++ = count_; }
  std::optional<Vector> finish_results(Arena& /*arena*/) const { return results_; }

 private:
  int64_t count_ = 0;
  Vector results_;
  int64_t* next_result_ = nullptr;
};

class SlidingPercentile {
 public:
  explicit SlidingPercentile(const CompiledCall& call)
      : statistic_(dynamic_cast<const OrderStatistic&>(*call.aggregate.function)),
        type_(call.type),
        percentiles_(statistic_.get_fraction_count()) {}

  void clear() { keys_.clear(); }
  void add_row(const AggregateInput& input, size_t index, int64_t /*row_index*/) {
    if (input.values.is_masked(index)) return;
    keys_.insert_key(statistic_.make_key(input.values.reals()[index]));
    has_changed_ = true;
  }
  void remove_row(const AggregateInput& input, size_t index, int64_t /*row_index*/) {
    if (input.values.is_masked(index)) return;
    keys_.erase_key(statistic_.make_key(input.values.reals()[index]));
    has_changed_ = true;
  }

  void begin_results(size_t count, Arena& arena) {
    values_ = allocate_vector(kDoubleType, PhysicalType::float64, count * percentiles_.size(), arena);
    nulls_ = arena.allocate_array<uint8_t>(count);
    result_count_ = 0;
  }

  void append_result() {
    for (size_t i = 0; has_changed_ && keys_.size() > 0 && i < percentiles_.size(); ++i) {
      percentiles_[i] = statistic_.compute_ranked_percentile(keys_, i);
    }
    has_changed_ = false;
    std::ranges::copy(percentiles_, values_.reals() + result_count_ * percentiles_.size());
    nulls_[result_count_++] = keys_.size() == 0 ? 1 : 0;
  }

  std::optional<Vector> finish_results(Arena& arena) {
    if (type_.id != TypeId::array) {
      values_.nulls = nulls_.data();
      return values_;
    }
    const auto offsets = arena.allocate_array<uint32_t>(result_count_ + 1);
    for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = static_cast<uint32_t>(i * percentiles_.size());
    return make_nested_vector(type_, {&values_, 1}, offsets, nulls_.data(), arena);
  }

 private:
  const OrderStatistic& statistic_;
  LogicalType type_;
  RankedKeys keys_;
  std::vector<double> percentiles_;  // of `keys_`, unless `has_changed_`
  bool has_changed_ = false;
  Vector values_;
  std::span<uint8_t> nulls_;
  size_t result_count_ = 0;
};

// Passes a value on to `State` when its first occurrence enters the frame, and when its last one leaves.
template <typename State>
class DistinctFilter : public State {
 public:
  explicit DistinctFilter(const CompiledCall& call) : State(call) {}

  void clear() {
    erase_values(counts_);
    State::clear();
  }

  void add_row(const AggregateInput& input, size_t index, int64_t row_index) {
    const std::string_view value = input.distinct_values[index];
    if (is_null_text(value)) return;
    if (const auto entry = counts_.find(value); entry != counts_.end()) {
      ++entry->second;
      return;
    }
    counts_.emplace(value, 1);
    State::add_row(input, index, row_index);
  }

  void remove_row(const AggregateInput& input, size_t index, int64_t row_index) {
    if (is_null_text(input.distinct_values[index])) return;
    const auto entry = counts_.find(input.distinct_values[index]);
    if (--entry->second > 0) return;
    counts_.erase(entry);
    State::remove_row(input, index, row_index);
  }

 private:
  ValueMap<size_t> counts_;
};

template <typename State>
std::unique_ptr<FrameAggregator> make_sliding_aggregator(const EvaluatorSetup& setup) {
  if (setup.call.aggregate.is_distinct) return std::make_unique<SlidingAggregator<DistinctFilter<State>>>(setup);
  return std::make_unique<SlidingAggregator<State>>(setup);
}

}  // namespace

std::unique_ptr<FrameAggregator> make_specialized_aggregator(const EvaluatorSetup& setup) {
  const CompiledCall& call = setup.call;
  if (call.name == "count" && call.argument_columns.empty()) return std::make_unique<FrameSizeAggregator>();
  if (has_name("count count_if", call.name)) return make_sliding_aggregator<SlidingCount>(setup);
  if (has_name("sum avg mean", call.name)) {
    auto sliding = make_sliding_aggregator<SlidingSum>(setup);
    return call.aggregate.is_distinct ? std::move(sliding) : make_prefix_sum_aggregator(setup, std::move(sliding));
  }
  const bool is_percentile = dynamic_cast<const OrderStatistic*>(call.aggregate.function.get()) != nullptr;
  return is_percentile ? make_sliding_aggregator<SlidingPercentile>(setup) : nullptr;
}

}  // namespace hiveless::window
