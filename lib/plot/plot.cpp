#include "plot/plot.hpp"

#include <cmath>

#include "catalog/table_directory.hpp"
#include "formats/delimited/delimited_source.hpp"
#include "io/output_file.hpp"
#include "plot/chart_builder.hpp"
#include "plot/markup.hpp"
#include "vector/conversion.hpp"

namespace hiveless {
namespace {

bool is_html_output(const PlotOptions& options) {
  if (!options.format.empty()) return options.format == "html";
  std::string name = fold_name(options.path.substr(options.path.rfind('/') + 1));
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  if (name.ends_with(".html") || name.ends_with(".htm")) return true;
  if (name.ends_with(".svg") || name.find('.') == std::string::npos) return false;
  throw UsageError("a chart is written as SVG or HTML: name the file .svg or .html, or give --to");
}

class PointReader {
 public:
  PointReader(const PlotOptions& options, const Schema& schema)
      : schema_(schema),
        x_(resolve_single_column("-x", options.x)),
        y_(choose_columns(schema, options.y)),
        is_line_(options.kind == ChartKind::line) {
    if (!options.series.empty()) series_ = resolve_single_column("--series", options.series);
    if (series_ && y_.size() > 1) throw UsageError("give either --series or several columns in -y");
    if (options.kind == ChartKind::heatmap && !has_series()) {
      throw UsageError(
          "a heat map needs --series, the column that names its rows; -y is the number that colours a cell");
    }
  }

  bool has_series() const { return series_ || y_.size() > 1; }
  const std::string& x_name() const { return x_.name; }
  std::string y_name() const { return y_.size() == 1 ? y_[0].name : ""; }

  void read(SourceBatch& batch, ChartBuilder& builder) const {
    const Selection rows = batch.rows();
    const StringSpan x = get_labels(batch, x_.index);
    const StringSpan series = series_ ? get_labels(batch, series_->index) : StringSpan();
    for (size_t i = 0; is_line_ && i < rows.size(); ++i) {
      if (make_label(x[i]) != kNullLabel) continue;
      batch.report_error(rows[i], {RowErrorKind::unreadable, x_.name, x[i], "is missing, so a line has no place for it",
                                   "leave such rows out with csvfilter"});
    }
    for (const ChosenColumn& column : y_) {
      const StringSpan cells = print_values(batch.get_vector(column.index, rows), batch.arena());
      const std::string& name = schema_[column.index].name;
      const Vector y =
          convert_to_float64(read_values({name, kNumberType}, make_text_vector(cells), batch, rows), batch.arena());
      for (size_t i = 0; i < rows.size(); ++i) {
        std::optional<double> value = y.is_null(i) ? std::nullopt : std::optional(y.reals()[i]);
        if (value && !(std::abs(*value) <= kMaxChartValue)) {
          batch.report_error(rows[i], {.column = name, .value = cells[i], .problem = "has no place on an axis"});
          value.reset();
        }
        batch.defer(rows[i],
                    [&builder, value, x = make_label(x[i]), series = series_ ? make_label(series[i]) : column.name](
                        const SourceLocation& location) { builder.add(x, series, value, location); });
      }
    }
  }

 private:
  ChosenColumn resolve_single_column(const std::string& option, const std::string& name) const {
    const std::vector<ChosenColumn> chosen = choose_columns(schema_, name);
    if (chosen.size() != 1) throw UsageError(option + " takes one column");
    return chosen[0];
  }

  static StringSpan get_labels(SourceBatch& batch, size_t column) {
    return get_nullable_texts(convert_to_text(batch.get_vector(column, batch.rows()), kStringType, batch.arena()),
                              batch.arena());
  }
  static std::string make_label(std::string_view cell) { return std::string(cell.empty() ? kNullLabel : cell); }

  const Schema& schema_;
  ChosenColumn x_;
  std::vector<ChosenColumn> y_;
  bool is_line_;
  std::optional<ChosenColumn> series_;
};

}  // namespace

void plot_rows(const PlotOptions& options, const InputOptions& input, QueryContext& context) {
  const bool is_page = is_html_output(options);
  DelimitedSource reader(resolve_input(input), context);
  const PointReader points(options, reader.schema());
  OutputFile file(options.path);
  ChartBuilder builder(options.kind);
  reader.read([&](SourceBatch& batch, Task&) { points.read(batch, builder); }, nullptr);

  Chart chart = builder.finish();
  chart.title = options.title;
  chart.x_title = options.x_title.empty() ? points.x_name() : options.x_title;
  chart.y_title = options.y_title.empty() ? points.y_name() : options.y_title;
  chart.has_legend = points.has_series() && chart.kind != ChartKind::heatmap;
  context.rows_out = chart.points.size();

  const std::string drawing = draw_chart(chart);
  file.write(is_page ? render_html_page(chart.title.empty() ? "Chart" : chart.title, find_svg_element(drawing))
                     : drawing);
  file.commit();
}

}  // namespace hiveless
