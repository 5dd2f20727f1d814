// csv2hbase: the HBase half of Sqoop's import.
#pragma once

#include <string>

#include "connectors/hbase/endpoint.hpp"
#include "connectors/sqoop/source.hpp"

namespace hiveless::hbase {

struct LoadOptions {
  sqoop::HbaseOptions gateway;
  std::string family;
  std::string row_key;
  bool add_row_key = false;
  bool create_table = false;
  size_t connections = 4;
  size_t max_cell_bytes = size_t{10} << 20;
  sqoop::SourceOptions source;
};

void load_rows(const LoadOptions& options, QueryContext& context);

}  // namespace hiveless::hbase
