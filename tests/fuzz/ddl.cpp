// CREATE TABLE: the statement that we write for a table declares that same table.
#include <algorithm>

#include "catalog/ddl_writer.hpp"
#include "harness.hpp"

void hiveless::fuzz(std::string_view input) {
  const TableDefinition table = parse_table_definition(input, "t.hql");
  const std::string written = format_create_table(table);

  TableDefinition again;
  try {
    again = parse_table_definition(written, "written.hql");
  } catch (const Error& error) {
    require(false, ("our own DDL is accepted: " + std::string(error.what())).c_str());
  }
  const auto same = [](const Schema& a, const Schema& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                      [](const Field& x, const Field& y) { return x.name == y.name && x.type == y.type; });
  };
  require(same(table.columns, again.columns), "the columns read back");
  require(same(table.partition_columns, again.partition_columns), "the partition columns read back");
  require(table.separator == again.separator, "the separator reads back");
}
