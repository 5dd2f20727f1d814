// The statements that Warehouse executes, as overloads of execute().
#pragma once

#include <memory>

#include "catalog/warehouse/catalog_change.hpp"
#include "catalog/warehouse/session.hpp"

namespace hiveless {

// databases.cpp
struct DatabaseMetadata {
  std::optional<std::string> comment{};
  std::string location{};  // the parent of new tables' data directories; empty for the database's own directory
  PropertyMap properties{};
};
DatabaseMetadata read_database_metadata(WarehouseSession& session, const std::string& database);
std::string format_create_database(const std::string& database, const DatabaseMetadata& metadata);
void execute(WarehouseSession& session, const ast::UseDatabase& statement);
void execute(WarehouseSession& session, const ast::CreateDatabase& statement);
void execute(WarehouseSession& session, const ast::AlterDatabase& statement);
void execute(WarehouseSession& session, const ast::DropDatabase& statement);

// create_table.cpp
// Normalizes the types of `table`, and throws SourceError at `source` if it could not be read or written.
void validate_table(TableMetadata& table, std::string_view source);
// Throws SourceError for a constraint that would not be enforced.
void check_column_constraints(const ast::ColumnDefinition& column);
// The table that `statement` creates, or nothing if IF NOT EXISTS applies. The caller holds its writer lock.
std::optional<StoredTable> make_new_table(WarehouseSession& session, const ast::CreateTable& statement,
                                          const Schema& query_columns);
// Creates a missing LOCATION, as Hive does, if that is permitted.
void create_location(const WarehouseSession& session, const std::string& location);
// Throws SourceError at `source` if `table` is a view.
void check_is_table(const StoredTable& table, std::string_view source);
void execute(WarehouseSession& session, const ast::CreateTable& statement);
void execute(WarehouseSession& session, const ast::CreateView& statement, const Schema& query_columns);

// drop_table.cpp
// Adds the removal of the data that `table` owns outside its own directory.
void remove_located_data(CatalogChange& change, const StoredTable& table);
void execute(WarehouseSession& session, const ast::DropTable& statement);
void execute(WarehouseSession& session, const ast::TruncateTable& statement);

// alter_table.cpp
void execute(WarehouseSession& session, const ast::AlterTable& statement);

// alter_partitions.cpp
// Readers look for partition overrides only under a definition that the warehouse wrote.
void upgrade_definition(CatalogChange& change, const StoredTable& table);
void alter_partitions(WarehouseSession& session, const StoredTable& table, const ast::AlterTable& statement,
                      const ast::AddPartitions& action);
void alter_partitions(WarehouseSession& session, const StoredTable& table, const ast::AlterTable& statement,
                      const ast::DropPartitions& action);
void alter_partitions(WarehouseSession& session, const StoredTable& table, const ast::AlterTable& statement,
                      const ast::RenamePartition& action);
CatalogResult execute(WarehouseSession& session, const ast::RepairTable& statement);
void execute(WarehouseSession& session, const ast::AnalyzeTable& statement);

// load_data.cpp
void execute(WarehouseSession& session, const ast::LoadData& statement);

// insert.cpp
TableDefinition make_insert_definition(const StoredTable& table, const ast::TableTarget& target);
// Adds the files of `staged_directory` to a partition. Returns the partition's data directory.
std::string add_partition_files(CatalogChange& change, const StoredTable& table, const std::string& partition_name,
                                const std::string& staged_directory, bool overwrite);
std::unique_ptr<PendingInsert> start_insert(WarehouseSession& session, const ast::Insert& statement);
std::unique_ptr<PendingInsert> start_insert(WarehouseSession& session, const ast::CreateTable& statement,
                                            const Schema& query_columns);

// show.cpp and describe.cpp
CatalogResult execute(WarehouseSession& session, const ast::Show& statement);
CatalogResult execute(WarehouseSession& session, const ast::DescribeTable& statement);
CatalogResult execute(WarehouseSession& session, const ast::DescribeDatabase& statement);
// The table's properties, with those that Hive uses for its comment and for EXTERNAL.
PropertyMap get_table_parameters(const StoredTable& table);
// Pads a cell as the Hive CLI does in the output of DESCRIBE.
std::string pad_description_cell(std::string_view text);

}  // namespace hiveless
