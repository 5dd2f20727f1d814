// Collects points within the limits, and sorts them for drawing.
#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "common/error.hpp"
#include "plot/chart.hpp"

namespace hiveless {

class ChartBuilder {
 public:
  explicit ChartBuilder(ChartKind kind) { chart_.kind = kind; }

  // Throws if a limit is exceeded, or if `x` and `series` already have a point.
  void add(const std::string& x, const std::string& series, std::optional<double> y, const SourceLocation& location);

  // The chart, without titles.
  Chart finish();

 private:
  void check_limits(const SourceLocation& location) const;

  Chart chart_;
  std::unordered_map<std::string, size_t> x_indices_;
  std::unordered_map<std::string, size_t> series_indices_;
  std::unordered_set<uint64_t> occupied_positions_;
};

}  // namespace hiveless
