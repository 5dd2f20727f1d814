// hbase2csv: a table or a range of its keys, as rows.
#pragma once

#include <string>

#include "connectors/hbase/endpoint.hpp"
#include "formats/table_writer.hpp"

namespace hiveless::hbase {

struct ScanOptions {
  sqoop::HbaseOptions gateway;
  std::string family;
  std::string key_name = "row_key";
  std::string columns;
  std::string hex_columns;
  std::string start_row;
  std::string stop_row;
  std::string row_prefix;
  std::string null_marker = "\\N";
  OutputOptions output;
};

void scan_rows(const ScanOptions& options, QueryContext& context);

}  // namespace hiveless::hbase
