#include "connectors/mysql/export.hpp"
#include "database_options/server_options.hpp"
#include "database_options/text_options.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "csv2mysql",
      .summary = "Send rows to a MySQL or MariaDB table, all or none: Sqoop's export.",
      .details = "Columns are matched by name, or by position for --export-dir and -H. The export is one transaction, "
                 "and a value that the server would cut, round or replace is an error that names its row. "
                 "Memory does not grow with the input.",
      .examples = R"(csv2mysql --connect jdbc:mysql://localhost:3306/dbtaobao --username root -P \
  --table user_action --export-dir user_action/ --fields-terminated-by '\t'
csvgroup -g province visits.csv | csv2mysql --defaults-file etl.cnf --table scan --create-table --replace
csv2mysql --defaults-file etl.cnf --table prices --update-key id --update-mode allowinsert changes.csv)",
  });
  mysql::ExportOptions options;
  command.text("--table", "NAME", options.table, "The table to fill").required = true;
  command.flag("--create-table", options.create_table,
               "Create it if it is missing, with the types of --schema or --types");
  command.list("--primary-key", "COLS", options.primary_key, "The created table's key; by default --update-key");
  command.flag("--replace", options.replace, "Delete the table's rows first, in the same transaction");
  command.list("--update-key", "COLS", options.update_key, "Update the rows that match in these columns");
  command.text("--update-mode", "MODE", options.update_mode, "allowinsert also inserts the rows that match none")
      .choices = {"updateonly", "allowinsert"};
  command.flag("--binary-as-hex", options.cell_format.binary_as_hex,
               "The cells of binary columns are written like 0x00FF");
  sqoop::add_null_options(command, "input-", options.cell_format.null_markers);
  sqoop::add_mysql_options(command, options.connection);
  sqoop::add_source_options(command, options.source);
  return command.run(argc, argv, [&](QueryContext& context) { mysql::export_rows(options, context); });
}
