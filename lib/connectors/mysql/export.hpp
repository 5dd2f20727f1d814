// csv2mysql: Sqoop's export, as one transaction.
#pragma once

#include <string>

#include "connectors/mysql/connection_options.hpp"
#include "connectors/mysql/table_column.hpp"
#include "connectors/sqoop/source.hpp"

namespace hiveless::mysql {

struct ExportOptions {
  sqoop::MysqlOptions connection;
  std::string table;
  bool create_table = false;
  std::string primary_key;
  bool replace = false;
  std::string update_key;
  std::string update_mode;
  CellFormat cell_format;
  sqoop::SourceOptions source;
};

void export_rows(const ExportOptions& options, QueryContext& context);

}  // namespace hiveless::mysql
