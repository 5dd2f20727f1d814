#include "plot/chart_builder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "common/format.hpp"
#include "memory/arena.hpp"
#include "types/date.hpp"
#include "types/number_text.hpp"

namespace hiveless {
namespace {

size_t intern_label(const std::string& label, std::unordered_map<std::string, size_t>& indices,
                    Categories& categories) {
  const auto [entry, is_new] = indices.emplace(label, indices.size());
  if (is_new) categories.labels.push_back(label);
  return entry->second;
}

std::optional<double> parse_label(std::string_view label, Categories::Scale scale) {
  if (label == kNullLabel) return -HUGE_VAL;
  if (scale == Categories::Scale::time) {
    std::optional<Time> time = parse_time(label);
    if (!time) time = parse_time_of_day(label);
    return time ? std::optional(to_double(time_to_number(*time))) : std::nullopt;
  }
  Number number;
  if (parse_number(label, number) == ParseStatus::none || !(std::abs(to_double(number)) <= kMaxChartValue))
    return std::nullopt;
  return to_double(number);
}

// Times come first, since 20141231 and 20150101 are a day apart.
void infer_scale(Categories& categories) {
  Arena padded;
  for (const Categories::Scale scale : {Categories::Scale::time, Categories::Scale::number}) {
    for (const std::string& label : categories.labels) {
      const std::optional<double> value = parse_label(padded.copy(label), scale);
      if (!value) break;
      categories.values.push_back(*value);
    }
    categories.scale = scale;
    if (categories.values.size() == categories.labels.size()) return;
    categories.values.clear();
  }
  categories.scale = Categories::Scale::text;
}

// Sorts numbers and times, and updates the points' `member` to match.
void sort_categories(Categories& categories, std::vector<ChartPoint>& points, size_t ChartPoint::* member) {
  std::vector<size_t> order(categories.values.size());
  if (order.empty()) return;
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return categories.values[a] < categories.values[b]; });
  const Categories unsorted = categories;
  std::vector<size_t> new_indices(order.size());
  for (size_t index = 0; index < order.size(); ++index) {
    new_indices[order[index]] = index;
    categories.labels[index] = unsorted.labels[order[index]];
    categories.values[index] = unsorted.values[order[index]];
  }
  for (ChartPoint& point : points) point.*member = new_indices[point.*member];
}

}  // namespace

void ChartBuilder::add(const std::string& x, const std::string& series, std::optional<double> y,
                       const SourceLocation& location) {
  const ChartPoint point{intern_label(x, x_indices_, chart_.x), intern_label(series, series_indices_, chart_.series),
                         y};
  if (!occupied_positions_.insert(point.series * (kMaxChartPoints + 1) + point.x).second) {
    throw Error(
        location,
        format_text("{} has a second value for {}; tell them apart with --series, or combine them with csvgroup",
                    quote_for_message(x), quote_for_message(series)));
  }
  chart_.points.push_back(point);
  check_limits(location);
}

void ChartBuilder::check_limits(const SourceLocation& location) const {
  const auto check = [&](size_t count, size_t limit, std::string_view what) {
    if (count <= limit) return;
    throw Error(location,
                format_text("the limit is {} {}; combine rows with csvgroup, or pick some with csvtopn", limit, what));
  };
  check(chart_.points.size(), kMaxChartPoints, "points");
  if (chart_.kind == ChartKind::bar) check(chart_.points.size(), kMaxBars, "bars");
  if (chart_.kind == ChartKind::heatmap) {
    check(series_indices_.size(), kMaxHeatmapRows, "rows in a heat map");
  } else {
    check(series_indices_.size(), kMaxSeries, "series");
  }
}

Chart ChartBuilder::finish() {
  infer_scale(chart_.x);
  if (chart_.kind != ChartKind::bar) {
    infer_scale(chart_.series);
    sort_categories(chart_.x, chart_.points, &ChartPoint::x);
    sort_categories(chart_.series, chart_.points, &ChartPoint::series);
  }
  std::sort(chart_.points.begin(), chart_.points.end(),
            [](const ChartPoint& a, const ChartPoint& b) { return std::tie(a.series, a.x) < std::tie(b.series, b.x); });
  return std::move(chart_);
}

}  // namespace hiveless
