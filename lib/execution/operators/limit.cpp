// Passes a range of rows on, and then stops the run. Operators before it still run in parallel.
#include "execution/operators/operators.hpp"

namespace hiveless {
namespace {

class LimitOperator : public StreamingOperator {
 public:
  LimitOperator(const LimitNode& limit, const OperatorSetup& setup)
      : StreamingOperator(setup.next), remaining_offset_(limit.offset), remaining_count_(limit.count) {}

  bool is_satisfied() const override { return remaining_count_ == 0 || get_next().is_satisfied(); }
  bool requires_order() const override { return true; }

  // The next operator runs inside the section, as the count is final only once it has rejected no row.
  void consume(Batch& batch, Selection rows, Task& task) override {
    task.run_in_order(section_, [&] {
      if (remaining_count_ == 0) return;
      const size_t skipped_count = std::min(remaining_offset_, rows.size());
      const Selection kept =
          rows.subspan(skipped_count, std::min<size_t>(remaining_count_, rows.size() - skipped_count));
      const bool is_last = kept.size() == remaining_count_;
      if (is_last) batch.source().ignore_rows_from(batch.get_source_row(kept.back()) + 1);
      get_next().consume(batch, kept, task);
      batch.commit_rows();
      remaining_offset_ -= skipped_count;
      if (is_last) task.stop();
      remaining_count_ -= kept.size();
    });
  }

 private:
  OrderedSection section_;
  size_t remaining_offset_;
  std::atomic<size_t> remaining_count_;
};

}  // namespace

std::unique_ptr<Operator> make_operator(const LimitNode& limit, const OperatorSetup& setup) {
  return std::make_unique<LimitOperator>(limit, setup);
}

}  // namespace hiveless
