// mysql2csv: Sqoop's import.
#pragma once

#include <string>

#include "connectors/mysql/connection_options.hpp"
#include "formats/table_writer.hpp"

namespace hiveless::mysql {

struct ImportOptions {
  sqoop::MysqlOptions connection;
  std::string table;
  std::string columns;
  std::string where;
  std::string query;
  bool binary_as_hex = false;
  sqoop::NullMarkers null_markers;
  OutputOptions output;
};

void import_rows(const ImportOptions& options, QueryContext& context);

}  // namespace hiveless::mysql
