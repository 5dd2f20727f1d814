// Headings, text, tables and charts, put together as one HTML page.
#pragma once

#include <string>
#include <vector>

#include "parallel/query_context.hpp"

namespace hiveless {

struct ReportOptions {
  std::string title = "Report";
  std::vector<std::string> items;  // heading:TEXT, subheading:TEXT, text:TEXT, a chart FILE.svg, or a table's file
  size_t max_table_rows = 50;
  std::string path;
};

void write_report(const ReportOptions& options, QueryContext& context);

}  // namespace hiveless
