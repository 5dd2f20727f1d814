#include <algorithm>
#include <ranges>

#include "catalog/warehouse/partitions.hpp"
#include "catalog/warehouse/statements.hpp"
#include "common/check.hpp"
#include "common/format.hpp"
#include "parser/source_error.hpp"

namespace hiveless {
namespace {

CatalogResult make_list_result(std::string column_name, std::vector<std::string> values,
                               const std::optional<std::string>& pattern = {}) {
  CatalogResult result{.column_names = {std::move(column_name)}};
  for (std::string& value : values) {
    if (!pattern || matches_pattern(value, *pattern, true)) result.rows.push_back({std::move(value)});
  }
  return result;
}

CatalogResult make_text_result(std::string column_name, std::string_view text) {
  std::vector<std::string> lines;
  for (const auto line : std::views::split(text, '\n')) lines.emplace_back(std::string_view(line));
  return make_list_result(std::move(column_name), std::move(lines));
}

CatalogResult show_tables(WarehouseSession& session, const ast::Show& statement) {
  const std::string& database = session.get_database_name(statement.table);
  session.check_database(database, statement.table.source);
  std::vector<std::string> names = session.list_tables(database);
  if (statement.kind == ast::Show::Kind::views) {
    std::erase_if(names, [&](const std::string& name) {
      const auto table = session.load_table(database, name, false);
      return !table || !table->is_view();
    });
  }
  return make_list_result("tab_name", std::move(names), statement.pattern);
}

CatalogResult show_columns(const StoredTable& table, const ast::Show& statement) {
  std::vector<std::string> names;
  for (const auto* columns : {&table.metadata.columns, &table.metadata.partition_columns}) {
    std::ranges::transform(*columns, std::back_inserter(names), &ColumnMetadata::name);
  }
  if (statement.sorted) std::ranges::sort(names);
  CatalogResult result = make_list_result("field", std::move(names), statement.pattern);
  for (std::vector<std::string>& row : result.rows) row[0] = pad_description_cell(row[0]);
  return result;
}

CatalogResult show_partitions(const StoredTable& table, const ast::Show& statement) {
  if (table.metadata.partition_columns.empty()) {
    throw_at(statement.table.source, format_text("the table {} is not partitioned", table.get_qualified_name()));
  }
  std::vector<std::string> names = find_partitions(table, statement.partition);
  sort_partitions(table, statement.order_by, names);
  names.resize(std::min<uint64_t>(names.size(), statement.limit.value_or(UINT64_MAX)));
  return make_list_result("partition", std::move(names));
}

CatalogResult show_properties(const StoredTable& table, const ast::Show& statement) {
  CatalogResult result{.column_names = {"prpt_name", "prpt_value"}};
  for (const auto& [key, value] : get_table_parameters(table)) {
    if (!statement.pattern || key == *statement.pattern) result.rows.push_back({key, value});
  }
  if (statement.pattern && result.rows.empty()) {
    result.rows.push_back(
        {format_text("Table {} does not have property: {}", table.get_qualified_name(), *statement.pattern), " "});
  }
  return result;
}

CatalogResult show_create_table(const StoredTable& table) {
  if (!table.is_view())
    return make_text_result("createtab_stmt", format_create_statement(table.metadata, table.get_data_directory()));
  std::vector<std::string> names;
  names.reserve(table.metadata.columns.size());
  for (const ColumnMetadata& column : table.metadata.columns) names.push_back(quote_identifier(column.name));
  return make_text_result("createtab_stmt", format_text("CREATE VIEW {} ({}) AS {}", quote_identifier(table.name),
                                                        join_strings(names, ", "), table.metadata.view_query));
}

CatalogResult show_create_database(WarehouseSession& session, const ast::TableName& name) {
  const std::string& database = session.get_database_name(name);
  session.check_database(database, name.source);
  DatabaseMetadata metadata = read_database_metadata(session, database);
  if (metadata.location.empty()) metadata.location = session.get_database_directory(database);
  return make_text_result("createdb_stmt", format_create_database(database, metadata));
}

}  // namespace

CatalogResult execute(WarehouseSession& session, const ast::Show& statement) {
  using enum ast::Show::Kind;
  switch (statement.kind) {
    case databases:
      return make_list_result("database_name", session.list_databases(), statement.pattern);
    case tables:
    case views:
      return show_tables(session, statement);
    case columns:
      return show_columns(session.get_table(statement.table), statement);
    case partitions:
      return show_partitions(session.get_table(statement.table), statement);
    case properties:
      return show_properties(session.get_table(statement.table), statement);
    case create_table:
      return show_create_table(session.get_table(statement.table));
    default:
      HIVELESS_CHECK(statement.kind == create_database);
      return show_create_database(session, statement.table);
  }
}

}  // namespace hiveless
