#include "plot/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/display_width.hpp"
#include "common/format.hpp"
#include "plot/gnuplot.hpp"

namespace hiveless {
namespace {

// Sizes are in pixels, or in columns of text.
constexpr size_t kChartWidth = 900;
constexpr size_t kChartHeight = 420;
constexpr size_t kFrameHeight = 110;  // the titles and the axis
constexpr size_t kRowHeight = 20;
constexpr size_t kAxisColumns = 96;
constexpr size_t kLabelColumns = 40;

// The Tableau 10 palette. Further lines differ in their dashes, and further bars in their shade.
constexpr std::array kSeriesColours{"#4e79a7", "#f28e2b", "#e15759", "#76b7b2", "#59a14f",
                                    "#edc948", "#b07aa1", "#ff9da7", "#9c755f", "#bab0ac"};

size_t get_max_label_width(const Categories& categories) {
  size_t max_width = 1;
  for (const std::string& label : categories.labels) max_width = std::max(max_width, get_display_width(label));
  return std::min(max_width, kLabelColumns);
}

class ChartScript {
 public:
  explicit ChartScript(const Chart& chart) : chart_(chart) {
    for (const ChartPoint& point : chart.points) {
      min_y_ = std::min(min_y_, point.y.value_or(min_y_));
      max_y_ = std::max(max_y_, point.y.value_or(max_y_));
    }
  }

  std::string draw() {
    if (min_y_ > max_y_) {
      add_empty_frame();
    } else if (chart_.kind == ChartKind::bar) {
      add_bars();
    } else if (chart_.kind == ChartKind::line) {
      add_lines();
    } else {
      add_heatmap();
    }
    return gnuplot_.draw(script_);
  }

 private:
  template <typename... Values>
  void add_line(std::format_string<Values...> pattern, Values&&... values) {
    script_.append(format_text(pattern, std::forward<Values>(values)...)).push_back('\n');
  }

  size_t series_count() const { return chart_.series.labels.size(); }

  void begin_script(size_t height) {
    if (chart_.has_legend) height = std::max(height, kFrameHeight + kRowHeight * series_count());
    add_line("set terminal svg size {},{} font 'sans-serif,13' noenhanced background '#ffffff'", kChartWidth, height);
    add_line(
        "set border 3 linecolor '#888888'; set tics nomirror out scale 0.5 textcolor '#333333'; set format '%.12g'");
    add_line("set style line 100 linecolor '#e4e4e4' dashtype solid; set datafile missing '?'");
    add_line("{}", chart_.has_legend ? "set key outside right top Left reverse samplen 2" : "unset key");
    if (!chart_.title.empty())
      add_line("set title {} font 'sans-serif,16'", gnuplot_.add_label(chart_.title, kAxisColumns));
  }

  void set_axis_title(std::string_view axis, const std::string& name) {
    if (!name.empty()) add_line("set {}label {}", axis, gnuplot_.add_label(name, 60));
  }

  // Labels every `step`-th category. On the y axis the first is at the top.
  void set_category_axis(char axis, const Categories& categories, size_t step) {
    const double end = static_cast<double>(categories.labels.size()) - 0.5;
    add_line("set {}range [{}:{}]; set {}tics scale 0 ()", axis, axis == 'x' ? -0.5 : end, axis == 'x' ? end : -0.5,
             axis);
    for (size_t i = 0; i < categories.labels.size(); i += step) {
      const std::string label = gnuplot_.add_label(categories.labels[i], kLabelColumns);
      add_line("set {}tics {}({} {})", axis, i == 0 ? "" : "add ", label, i);
    }
  }

  size_t get_x_axis_columns() const {
    const bool has_side_labels = chart_.has_legend || chart_.kind == ChartKind::heatmap;
    return kAxisColumns - (has_side_labels ? get_max_label_width(chart_.series) + 6 : 0);
  }

  // The step at which the labels of x do not overlap.
  size_t get_x_label_step() const {
    return 1 + (chart_.x.labels.size() * (get_max_label_width(chart_.x) + 1) - 1) / get_x_axis_columns();
  }

  // Text labels are rotated to fit. Numbers and dates may be skipped instead, since a reader can interpolate them.
  void set_x_category_axis() {
    constexpr size_t kMaxRotatedLabels = 45;
    const bool is_rotated = get_x_label_step() > 1 && chart_.x.scale == Categories::Scale::text;
    set_category_axis('x', chart_.x,
                      is_rotated ? 1 + (chart_.x.labels.size() - 1) / kMaxRotatedLabels : get_x_label_step());
    if (is_rotated) add_line("set xtics rotate by 45 right");
  }

  std::string format_series_style(size_t series) {
    return format_text("linecolor '{}' title {}", kSeriesColours[series % kSeriesColours.size()],
                       gnuplot_.add_label(chart_.series.labels[series], kLabelColumns));
  }

  // One block of data for each series, named $s0, $s1 and so on.
  template <typename WritePoint>
  void add_series_data(WritePoint write_point) {
    auto point = chart_.points.begin();
    for (size_t series = 0; series < series_count(); ++series) {
      add_line("$s{} << END", series);
      for (; point != chart_.points.end() && point->series == series; ++point) write_point(*point);
      add_line("END");
    }
  }

  void add_empty_frame() {
    begin_script(kFrameHeight);
    add_line("unset border; unset tics; unset key; set label 'No values to draw' at graph 0.5, 0.5 center");
    add_line("plot [0:1] [0:1] -1");
  }

  // Bars are horizontal if their labels do not fit on the x axis.
  void add_bars() {
    const size_t count = chart_.x.labels.size();
    const bool is_vertical = get_x_label_step() == 1 || chart_.x.scale != Categories::Scale::text;
    const char value_axis = is_vertical ? 'y' : 'x';
    begin_script(is_vertical ? kChartHeight : kFrameHeight + count * std::max(kRowHeight + 2, 12 * series_count() + 6));
    set_axis_title(is_vertical ? "x" : "y", chart_.x_title);
    set_axis_title({&value_axis, 1}, chart_.y_title);
    if (is_vertical) {
      set_x_category_axis();
    } else {
      set_category_axis('y', chart_.x, 1);
    }
    add_line("set {0}range [{1}:{2}]; set grid {0}tics back linestyle 100", value_axis, min_y_ < 0 ? "*" : "0",
             max_y_ > 0   ? "*"
             : min_y_ < 0 ? "0"
                          : "1");

    const double thickness = 0.8 / static_cast<double>(series_count());
    add_series_data([&](const ChartPoint& point) {
      const double middle = static_cast<double>(point.x) - 0.4 + (static_cast<double>(point.series) + 0.5) * thickness;
      if (point.y) add_line("{} {} {} {}", middle, *point.y / 2, thickness / 2, std::abs(*point.y) / 2);
    });
    std::vector<std::string> plots;
    for (size_t series = 0; series < series_count(); ++series) {
      const size_t palette_cycle = series / kSeriesColours.size();
      plots.push_back(format_text("$s{} using {} with boxxyerror fillstyle solid {} noborder {}", series,
                                  is_vertical ? "1:2:3:4" : "2:1:4:3", 1 - 0.18 * static_cast<double>(palette_cycle),
                                  format_series_style(series)));
    }
    add_line("plot {}", join_strings(plots, ", "));
  }

  void set_x_value_axis() {
    const double first = chart_.x.values.front();
    const double span = chart_.x.values.back() - first;
    if (chart_.x.scale == Categories::Scale::number) {
      // Months and years get no ticks between them.
      const auto is_integer = [](double value) { return value == std::floor(value); };
      if (span <= 16 && std::all_of(chart_.x.values.begin(), chart_.x.values.end(), is_integer))
        add_line("set xtics 1");
      return add_line("set autoscale xfix; set offsets graph 0.02, graph 0.02, 0, 0");
    }
    constexpr double kDay = 86400;
    const bool has_hours = std::any_of(chart_.x.values.begin(), chart_.x.values.end(),
                                       [](double time) { return std::fmod(time, kDay) != 0; });
    add_line("set xtics time rotate by 30 right; unset mxtics; set autoscale xfix");
    add_line("set offsets graph 0.06, graph 0.02, 0, 0");
    if (!has_hours && span < 8 * kDay) add_line("set xtics {}", kDay);
    const bool is_one_day = std::floor(first / kDay) == std::floor((first + span) / kDay);
    const std::string_view clock = span <= 600 ? "%H:%M:%S" : is_one_day ? "%H:%M" : "%m-%d %H:%M";
    add_line("set format x '{}' timedate", has_hours && span < 8 * kDay ? clock : "%Y-%m-%d");
  }

  void add_lines() {
    begin_script(kChartHeight);
    set_axis_title("x", chart_.x_title);
    set_axis_title("y", chart_.y_title);
    const bool is_continuous =
        chart_.x.scale != Categories::Scale::text && chart_.x.values.front() < chart_.x.values.back();
    if (is_continuous) {
      set_x_value_axis();
    } else {
      set_x_category_axis();
    }
    add_line("set grid ytics back linestyle 100");
    if (min_y_ == max_y_)
      add_line("set yrange [{}:{}]", min_y_ - 1 - std::abs(min_y_) / 10, min_y_ + 1 + std::abs(min_y_) / 10);

    // A blank line breaks the curve at a NULL.
    add_series_data([&](const ChartPoint& point) {
      if (!point.y) return add_line("");
      add_line("{} {}", is_continuous ? chart_.x.values[point.x] : static_cast<double>(point.x), *point.y);
    });
    // Without a dot, a value between two NULLs would not show.
    const double dot_size = chart_.x.labels.size() <= 60 ? 0.5 : 0.15;
    std::vector<std::string> plots;
    for (size_t series = 0; series < series_count(); ++series) {
      plots.push_back(format_text("$s{} using 1:2 with linespoints linewidth 2 dashtype {} pointtype 7 pointsize {} {}",
                                  series, 1 + series / kSeriesColours.size(), dot_size, format_series_style(series)));
    }
    add_line("plot {}", join_strings(plots, ", "));
  }

  void add_heatmap() {
    begin_script(kFrameHeight + 30 + std::max<size_t>(series_count(), 8) * kRowHeight);
    set_axis_title("x", chart_.x_title);
    set_axis_title("cb", chart_.y_title);
    set_x_category_axis();
    set_category_axis('y', chart_.series, 1);
    add_line("unset border; set colorbox noborder; set cblabel offset 1.5; set palette maxcolors 64");
    if (min_y_ < 0 && max_y_ > 0) {
      // Zero is palest, and equal distances from it are equally strong.
      add_line("set palette defined (0 '#2166ac', 1 '#92c5de', 2 '#fbf6d5', 3 '#f4a582', 4 '#b2182b')");
      add_line("set cbrange [-{0}:{0}]", std::max(-min_y_, max_y_));
    } else {
      add_line("set palette defined (0 '#ffffcc', 1 '#a1dab4', 2 '#41b6c4', 3 '#2c7fb8', 4 '#253494')");
      add_line("set cbrange [{}:{}]", min_y_, max_y_ > min_y_ ? max_y_ : min_y_ + 1 + std::abs(min_y_));
    }
    add_line("$cells << END");
    for (const ChartPoint& point : chart_.points) {
      if (point.y) add_line("{} {} {}", point.x, point.series, *point.y);
    }
    add_line("END\nplot $cells using 1:2:(0.5):(0.5):3 with boxxyerror fillstyle solid noborder linecolor palette");
  }

  const Chart& chart_;
  double min_y_ = HUGE_VAL;
  double max_y_ = -HUGE_VAL;
  Gnuplot gnuplot_;
  std::string script_;
};

}  // namespace

std::string draw_chart(const Chart& chart) { return ChartScript(chart).draw(); }

}  // namespace hiveless
