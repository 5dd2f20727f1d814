// csvplot: reads rows and writes a chart.
#pragma once

#include <string>

#include "formats/input_options.hpp"
#include "parallel/query_context.hpp"
#include "plot/chart.hpp"

namespace hiveless {

struct PlotOptions {
  ChartKind kind = ChartKind::bar;
  std::string x;
  std::string y;  // COLS
  std::string series;
  std::string title;
  std::string x_title;
  std::string y_title;
  std::string path;
  std::string format;  // svg or html; if empty, the path decides
};

void plot_rows(const PlotOptions& options, const InputOptions& input, QueryContext& context);

}  // namespace hiveless
