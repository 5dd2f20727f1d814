#include "connectors/mysql/import.hpp"
#include "database_options/server_options.hpp"
#include "database_options/text_options.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "mysql2csv",
      .summary = "Write a MySQL or MariaDB table, or a query's result, as rows: Sqoop's import.",
      .details = R"(NULL is written as \N, and empty text as an empty cell. Memory does not grow with the table.)",
      .examples = R"(mysql2csv --connect jdbc:mysql://localhost:3306/dbtaobao --username root -P --table user_action
mysql2csv --defaults-file etl.cnf --table user_action --columns uid,province --where 'behavior_type = 4'
mysql2csv --defaults-file etl.cnf --query 'select * from prices order by id' -o prices.csv.gz)",
  });
  mysql::ImportOptions options;
  command.text("--table", "NAME", options.table, "The table or view to read");
  command.list("--columns", "NAMES", options.columns, "Just these of its columns");
  command.text("--where", "SQL", options.where, "Just the rows that meet this condition");
  command.text("--query", "SQL", options.query, "A query, in place of --table; it may hold Sqoop's $CONDITIONS");
  command.flag("--binary-as-hex", options.binary_as_hex, "Write the cells of binary columns like 0x00FF");
  sqoop::add_null_options(command, "", options.null_markers);
  sqoop::add_sqoop_output_options(command, options.output);
  sqoop::add_mysql_options(command, options.connection);
  return command.run(argc, argv, [&](QueryContext& context) { mysql::import_rows(options, context); });
}
