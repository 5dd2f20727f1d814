// The base of streaming operators that append columns to their input.
#pragma once

#include <ranges>

#include "execution/operator.hpp"
#include "vector/projected_batch.hpp"

namespace hiveless {

class AppendingOperator : public StreamingOperator {
 protected:
  explicit AppendingOperator(const OperatorSetup& setup)
      : StreamingOperator(setup.next),
        schema_(get_schema(setup.node.columns)),
        sources_(std::from_range, std::views::iota(size_t{0}, schema_.size())) {}

  // `appended` holds one value per entry of `rows`.
  void emit(Batch& batch, Selection rows, std::vector<Vector> appended, Task& task) const {
    ProjectedBatch extended(batch, schema_, sources_, rows, std::move(appended));
    get_next().consume(extended, rows, task);
  }

  const Schema schema_;
  const std::vector<size_t> sources_;
};

}  // namespace hiveless
