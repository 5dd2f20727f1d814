#include "connectors/hbase/scan.hpp"
#include "database_options/server_options.hpp"
#include "database_options/text_options.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "hbase2csv",
      .summary = "Scan an HBase table, or a range of its keys, through its REST gateway.",
      .details = "Writes the key and the newest version of each cell, with \\N for a missing one. Without --columns, "
                 "the rows wait in $TMPDIR until every column is known. Memory does not grow with the table.",
      .examples = R"(hbase2csv --hbase-url http://localhost:8080 --hbase-table user_action --hbase-row-key id
hbase2csv --hbase-url http://localhost:8080 --hbase-table user_action --columns uid,province --row-prefix 100)",
  });
  hbase::ScanOptions options;
  options.output.declares_types = false;  // HBase has only bytes, so later tools still order numbers by value
  command.text("--column-family", "NAME", options.family, "Scan this family alone");
  command.list("--columns", "NAMES", options.columns, "These columns, as NAME or FAMILY:NAME; by default all, sorted");
  command.text("--hbase-row-key", "NAME", options.key_name, "The name of the key's column; by default row_key");
  command.text("--start-row", "KEY", options.start_row, "The first key, in byte order");
  command.text("--stop-row", "KEY", options.stop_row, "The first key that is left out");
  command.text("--row-prefix", "TEXT", options.row_prefix, "Just the keys that start with this");
  command.list("--hex", "COLS", options.hex_columns, "Write these columns, which may hold any bytes, like 0x00FF");
  sqoop::add_null_option(command, "--null-string", "a missing cell", options.null_marker);
  sqoop::add_sqoop_output_options(command, options.output);
  sqoop::add_hbase_options(command, options.gateway);
  return command.run(argc, argv, [&](QueryContext& context) { hbase::scan_rows(options, context); });
}
