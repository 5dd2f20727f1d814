#include "plot/report_page.hpp"

#include <algorithm>
#include <utility>

#include "catalog/table_directory.hpp"
#include "common/format.hpp"
#include "formats/delimited/delimited_source.hpp"
#include "io/output_file.hpp"
#include "plot/embedded_svg.hpp"
#include "plot/markup.hpp"
#include "vector/conversion.hpp"
#include "vector/null_marker.hpp"

namespace hiveless {
namespace {

struct TableHead {
  Schema columns;
  std::vector<std::vector<std::string>> rows;
  size_t total_row_count = 0;
};

TableHead read_table_head(const std::string& path, size_t max_rows, QueryContext& context) {
  InputOptions input;
  input.paths = {path};
  DelimitedSource reader(resolve_input(input), context);
  TableHead head{reader.schema(), {}};
  const auto collect_rows = [&](SourceBatch& batch, Task& task) {
    const Selection first = batch.rows().first(std::min(batch.rows().size(), max_rows));
    std::vector<std::vector<std::string>> rows(first.size());
    for (size_t column = 0; column < head.columns.size(); ++column) {
      const StringSpan cells = batch.get_text(column, first);
      for (size_t i = 0; i < first.size(); ++i) rows[i].emplace_back(is_null_marker(cells[i]) ? "" : cells[i]);
    }
    batch.throw_if_row_errors();
    task.add_commit_callback([&head, max_rows, count = batch.rows().size(), rows = std::move(rows)] {
      head.total_row_count += count;
      head.rows.insert(head.rows.end(), rows.data(), rows.data() + std::min(rows.size(), max_rows - head.rows.size()));
    });
  };
  reader.read(collect_rows, nullptr);
  return head;
}

std::string render_table(const TableHead& table) {
  Arena padded;
  std::vector<std::string_view> classes;
  std::string markup = "<figure><table>\n<tr>";
  for (size_t column = 0; column < table.columns.size(); ++column) {
    const auto is_text = [&](const auto& row) { return !row[column].empty() && !is_number(padded.copy(row[column])); };
    classes.emplace_back(std::any_of(table.rows.begin(), table.rows.end(), is_text) ? "" : " class=\"number\"");
    markup += format_text("<th{}>{}</th>", classes[column], escape_markup(table.columns[column].name));
  }
  for (const std::vector<std::string>& row : table.rows) {
    markup += "</tr>\n<tr>";
    for (size_t column = 0; column < row.size(); ++column) {
      markup += format_text("<td{}>{}</td>", classes[column], escape_markup(row[column]));
    }
  }
  markup += "</tr>\n</table>";
  if (table.total_row_count == 0) markup += "<figcaption>No rows.</figcaption>";
  if (table.rows.size() < table.total_row_count) {
    markup +=
        format_text("<figcaption>The first {} of {} rows.</figcaption>", table.rows.size(), table.total_row_count);
  }
  return markup + "</figure>\n";
}

std::string render_chart(const std::string& path, QueryContext& context) {
  const EmbeddedSvg svg = embed_svg(read_text_file(path), path);
  if (!svg.removed_names.empty()) {
    context.warnings.push_back(format_text("{}: removed what is not static graphics: {}", quote_for_message(path),
                                           escape_unprintable(join_strings(svg.removed_names, ", "))));
  }
  return format_text("<figure>{}</figure>\n", svg.markup);
}

}  // namespace

void write_report(const ReportOptions& options, QueryContext& context) {
  OutputFile file(options.path);
  std::string links;
  std::string body;
  size_t sections = 0;
  for (const std::string& item : options.items) {
    const std::string text = escape_markup(std::string_view(item).substr(item.find(':') + 1));
    if (item.starts_with("heading:")) {
      links += format_text("<a href=\"#section-{}\">{}</a>\n", ++sections, text);
      body += format_text("<h2 id=\"section-{}\">{}</h2>\n", sections, text);
    } else if (item.starts_with("subheading:")) {
      body += format_text("<h3>{}</h3>\n", text);
    } else if (item.starts_with("text:")) {
      body += format_text("<p>{}</p>\n", text);
    } else {
      body += item.ends_with(".svg") ? render_chart(item, context)
                                     : render_table(read_table_head(item, options.max_table_rows, context));
    }
  }
  const std::string menu = sections > 1 ? "<nav>\n" + links + "</nav>\n" : "";
  file.write(
      render_html_page(options.title, format_text("<h1>{}</h1>\n{}{}", escape_markup(options.title), menu, body)));
  file.commit();
}

}  // namespace hiveless
