// The algorithms that compute an aggregate over moving frames.
#pragma once

#include "execution/window/evaluator.hpp"

namespace hiveless::window {

// Takes the frames of blocks in ascending order, starting with any.
class FrameAggregator {
 public:
  virtual ~FrameAggregator() = default;

  // Returns one result per frame, valid until the next call or the reset of `arena`. A specialized aggregator returns
  // nullopt for values that it cannot handle, and is then not called again.
  virtual std::optional<Vector> aggregate_frames(const Frames& frames, Arena& arena) = 0;
};

// For any aggregate without DISTINCT.
std::unique_ptr<FrameAggregator> make_merging_aggregator(const EvaluatorSetup& setup);
// For any aggregate with DISTINCT.
std::unique_ptr<FrameAggregator> make_distinct_aggregator(const EvaluatorSetup& setup);
// For counts, sums, means and percentiles, from which values can be removed. Returns null for other aggregates.
std::unique_ptr<FrameAggregator> make_specialized_aggregator(const EvaluatorSetup& setup);
// For sums and means without DISTINCT. `fallback` takes the blocks with long frames or other than small decimals.
std::unique_ptr<FrameAggregator> make_prefix_sum_aggregator(const EvaluatorSetup& setup,
                                                            std::unique_ptr<FrameAggregator> fallback);

// Adds each row to a State when it enters the frame, and removes it when it leaves. A State has these methods:
//
//   void clear();
//   void add_row(const AggregateInput&, size_t index, int64_t row_index), and the same for remove_row()
//   void begin_results(size_t count, Arena&);
//   void append_result();
//   std::optional<Vector> finish_results(Arena&);
template <typename State>
class SlidingAggregator : public FrameAggregator {
 public:
  explicit SlidingAggregator(const EvaluatorSetup& setup)
      : state_(setup.call),
        start_cursor_(make_aggregate_cursor(setup.cache, setup.call)),
        end_cursor_(make_aggregate_cursor(setup.cache, setup.call)) {}

  std::optional<Vector> aggregate_frames(const Frames& frames, Arena& arena) override {
    state_.begin_results(frames.starts.size(), arena);
    int64_t start = start_;
    int64_t end = end_;
    for (size_t i = 0; i < frames.starts.size(); ++i) {
      if (frames.starts[i] >= end) {
        state_.clear();
        start = end = frames.starts[i];
      }
      for (; start < frames.starts[i]; ++start) {
        const size_t index = start_cursor_.seek_row(start);
        state_.remove_row(start_cursor_.get_data(), index, start);
      }
      for (; end < frames.ends[i]; ++end) {
        const size_t index = end_cursor_.seek_row(end);
        state_.add_row(end_cursor_.get_data(), index, end);
      }
      state_.append_result();
    }
    start_ = start;
    end_ = end;
    return state_.finish_results(arena);
  }

 private:
  State state_;
  RowCursor<AggregateInput> start_cursor_;
  RowCursor<AggregateInput> end_cursor_;
  int64_t start_ = 0;
  int64_t end_ = 0;
};

// A hash map from the distinct values of a frame, which can be searched with a string_view.
struct ValueHash : std::hash<std::string_view> {
  using is_transparent = void;  // NOLINT(readability-identifier-naming)
};
template <typename Mapped>
using ValueMap = std::unordered_map<std::string, Mapped, ValueHash, std::equal_to<>>;

// Empties the map in time proportional to its size; clear() also visits every bucket.
template <typename Mapped>
void erase_values(ValueMap<Mapped>& map) {
  map.erase(map.begin(), map.end());
}

// One state of an Aggregate, and the operations on it.
class AggregateState {
 public:
  // An empty state in `heap`, which it also grows in.
  AggregateState(const Aggregate& aggregate, Arena& heap);

  // Adds the values at `indices`.
  void add_values(const Vector& input, Selection indices, std::span<const uint64_t> ordinals, Arena& scratch);
  // Appends the serialized state to `output`.
  void save_state(Buffer& output) const { aggregate_->save(data_, output); }
  void merge_state(std::string_view saved);
  char* get_data() const { return data_; }

 private:
  const Aggregate* aggregate_;
  Arena* heap_;
  char* data_;
};

// The results for a block of frames, among which consecutive equal frames share a state.
class FrameStates {
 public:
  void clear();
  void append_state(const AggregateState& state);
  // Repeats the last state, which must exist.
  void repeat_state() { indices_.push_back(indices_.back()); }
  bool is_empty() const { return indices_.empty(); }
  Vector finish_states(const Aggregate& aggregate, Arena& arena) const;

 private:
  std::vector<char*> states_;
  std::vector<uint32_t> indices_;  // into `states_`, for each frame
};

}  // namespace hiveless::window
