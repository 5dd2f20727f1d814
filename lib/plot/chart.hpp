// The data of a chart, independent of its rendering.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hiveless {

// The documented limits, beyond which a chart is illegible.
inline constexpr size_t kMaxChartPoints = 100'000;
inline constexpr size_t kMaxBars = 1'000;
inline constexpr size_t kMaxHeatmapRows = 1'000;
inline constexpr size_t kMaxSeries = 50;
inline constexpr double kMaxChartValue = 1e150;  // so that the axes' arithmetic cannot overflow

inline constexpr std::string_view kNullLabel = "(none)";

enum class ChartKind : uint8_t { bar, line, heatmap };

// The distinct values of one column.
struct Categories {
  enum class Scale : uint8_t { text, number, time };
  Scale scale = Scale::text;
  std::vector<std::string> labels;
  std::vector<double> values;  // unless the scale is text: each label's number, or seconds since 1970
};

struct ChartPoint {
  size_t x;       // an index into Chart::x
  size_t series;  // likewise
  std::optional<double> y;
};

struct Chart {
  ChartKind kind = ChartKind::bar;
  std::string title;
  std::string x_title;
  std::string y_title;
  Categories x;
  Categories series;  // the rows of a heat map
  bool has_legend = false;
  std::vector<ChartPoint> points;  // by series, then by x
};

// The chart as an SVG document.
std::string draw_chart(const Chart& chart);

}  // namespace hiveless
