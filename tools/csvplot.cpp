#include "cli/shared_options.hpp"
#include "plot/plot.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "csvplot",
      .summary = "Draw a bar chart, line chart or heat map, as SVG or a self-contained HTML page.",
      .details =
          R"(Each row is one point: -x places it, -y is its number, and --series picks its colour or, in a heat map, its row. A NULL number leaves a gap. Sum or average rows with csvgroup first.

Bars keep the input's order. Lines and heat maps put numbers and dates in order.

A chart holds at most 100,000 points, 1,000 bars, 50 series or 1,000 heat-map rows. gnuplot does the drawing, and must be on PATH.)",
      .examples = R"(csvgroup -g brand cars.csv | csvplot bar -x brand -y count -o brands.svg
csvplot line -x day -y views,purchases --title 'December' -o days.html days.csv
csvplot heatmap -x month --series province -y temp -o map.svg province_temp.csv)",
  });
  PlotOptions options;
  InputOptions input;
  Option& kind = command.add(
      {"KIND", "KIND", "The kind of chart: bar, line or heatmap", [&](const std::string& name) {
         options.kind = name == "bar" ? ChartKind::bar : name == "line" ? ChartKind::line : ChartKind::heatmap;
       }});
  kind.choices = {"bar", "line", "heatmap"};
  kind.required = true;
  command.text("-x", "COL", options.x, "The column that places or names each point").required = true;
  command.list("-y", "COLS", options.y, "The column of numbers; several make a series each").required = true;
  command.text("--series", "COL", options.series, "Make a series, or a heat map's row, of each value of this column");
  command.text("--title", "TEXT", options.title, "The chart's title");
  command.text("--x-title", "TEXT", options.x_title, "The title of -x; by default the column's name");
  command.text("--y-title", "TEXT", options.y_title, "The title of -y, such as its unit");
  command.text("-o,--output", "FILE", options.path, "Write this .svg or .html file, whole or not at all");
  command.text("--to", "FORMAT", options.format, "svg or html; by default as the file is named, else svg").choices = {
      "svg", "html"};
  add_input_options(command, input);
  return command.run(argc, argv, [&](QueryContext& context) { plot_rows(options, input, context); });
}
