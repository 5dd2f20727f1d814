#include "connectors/hbase/load.hpp"
#include "database_options/server_options.hpp"
#include "database_options/text_options.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "csv2hbase",
      .summary = "Put rows into an HBase table through its REST gateway, with cells as Sqoop writes them.",
      .details =
          "Each column outside the key becomes a cell of text, named after it; NULL writes no cell. The last row "
          "for a key wins. HBase has no transactions: a failure says how many rows were stored, and it is safe "
          "to run again. Memory does not grow with the input.",
      .examples = R"(csv2hbase --hbase-url http://localhost:8080 --hbase-table user_action --column-family f1 \
  --hbase-row-key id --hbase-create-table --schema bigdata_user.hql user_table.txt
mysql2csv --defaults-file etl.cnf --table user_action |
  csv2hbase --hbase-url http://localhost:8080 --hbase-table user_action --column-family f1)",
  });
  hbase::LoadOptions options;
  command.text("--column-family", "NAME", options.family, "The family of all the cells").required = true;
  command.list("--hbase-row-key", "COLS", options.row_key,
               "The key, by default the first column; several are joined by _");
  command.flag("--hbase-create-table", options.create_table, "Create the table or the family if it is missing");
  command.flag("--add-row-key", options.add_row_key, "Also store the key's columns as cells");
  command.number("--connections", "N", options.connections, "Concurrent requests; by default 4");
  command.add({.names = "--max-cell-size",
               .value_name = "SIZE",
               .help = "The cluster's hbase.client.keyvalue.maxsize; by default 10M",
               .set = [&](const std::string& text) { options.max_cell_bytes = parse_size(text); }});
  sqoop::add_hbase_options(command, options.gateway);
  sqoop::add_source_options(command, options.source);
  return command.run(argc, argv, [&](QueryContext& context) { hbase::load_rows(options, context); });
}
