#include "cli/command.hpp"
#include "plot/report_page.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "csvreport",
      .summary = "Put tables and charts together as one HTML page.",
      .details =
          R"(Each ITEM is heading:TEXT, subheading:TEXT, text:TEXT, a chart FILE.svg from csvplot, or a table: a file with a header, a directory, or - for standard input.

The page is one file that loads nothing and runs nothing. Cells and TEXT are shown as text, never as markup, and an SVG file is reduced to its graphics.)",
      .examples =
          R"(csvreport --title 'Sales' heading:Brands brands.svg 'subheading:By month' months.csv -o sales.html)",
  });
  ReportOptions options;
  Option& items = command.add({"ITEM", "ITEM", "The parts of the page, from the top",
                               [&](const std::string& item) { options.items.push_back(item); }});
  items.required = items.repeatable = true;
  command.text("--title", "TEXT", options.title, "The page's title");
  command.number("-n,--rows", "N", options.max_table_rows,
                 "Show the first N rows of each table, and count the rest; by default 50");
  command.text("-o,--output", "FILE", options.path, "Write this file, whole or not at all");
  return command.run(argc, argv, [&](QueryContext& context) { write_report(options, context); });
}
