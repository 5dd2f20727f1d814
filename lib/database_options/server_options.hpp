// Command-line options that select a MySQL server or an HBase gateway, with Sqoop's names.
#pragma once

#include "cli/command.hpp"
#include "connectors/sqoop/options.hpp"

namespace hiveless::sqoop {

void add_mysql_options(Command& command, MysqlOptions& options);
void add_hbase_options(Command& command, HbaseOptions& options);

}  // namespace hiveless::sqoop
