#include <algorithm>
#include <set>

#include "catalog/partition_storage.hpp"
#include "catalog/warehouse/partitions.hpp"
#include "catalog/warehouse/statements.hpp"
#include "common/format.hpp"
#include "io/directory.hpp"
#include "parser/source_error.hpp"

namespace hiveless {
namespace {

void check_is_partitioned(const StoredTable& table, std::string_view source) {
  if (!table.metadata.partition_columns.empty()) return;
  throw_at(source, format_text("the table {} is not partitioned", table.get_qualified_name()));
}

[[noreturn]] void throw_partition_exists(const StoredTable& table, const std::string& name, std::string_view source) {
  throw_at(source,
           format_text("the partition {} of {} already exists", quote_for_message(name), table.get_qualified_name()));
}

void drop_partition(CatalogChange& change, const StoredTable& table, const std::string& name) {
  const std::string directory = join_path(table.directory, name);
  change.add_table(table);
  if (table.owns_data()) change.remove_located_data(table, get_partition_data_directory(directory));
  if (table.owns_data() || !has_data_files(directory)) return change.remove_path(table.directory, directory);
  change.remove_file(table, join_path(directory, kPartitionLocationFile));
  change.write_file(table, join_path(directory, kPartitionDroppedFile), {});
}

void append_report_row(CatalogResult& result, std::string_view heading, const StoredTable& table,
                       const std::vector<std::string>& names) {
  if (names.empty()) return;
  std::string line(heading);
  for (const std::string& name : names) line += format_text("\t{}:{}", table.name, name);
  result.rows.push_back({std::move(line)});
}

}  // namespace

void upgrade_definition(CatalogChange& change, const StoredTable& table) {
  if (!is_warehouse_definition(table.script)) change.write_definition(table);
}

void alter_partitions(WarehouseSession& session, const StoredTable& table, const ast::AlterTable& statement,
                      const ast::AddPartitions& action) {
  check_is_partitioned(table, statement.table.source);
  CatalogChange change(session);
  std::set<std::string> names;
  std::vector<std::string> locations;
  for (const ast::NewPartition& partition : action.partitions) {
    const std::string name = make_partition_name(table, partition.partition, statement.table.source);
    if (has_partition(table, name) || !names.insert(name).second) {
      if (action.if_not_exists) continue;
      throw_partition_exists(table, name, partition.partition[0].source);
    }
    std::string location = partition.location.value_or("");
    // As in Hive, a relative location is beneath the table's.
    if (!location.empty() && !location.starts_with('/') && !location.contains(":/")) {
      location = absolute_path(join_path(table.get_data_directory(), location));
      if (!is_within(location, table.get_data_directory()))
        location = session.resolve_location(format_text("file:{}", location));
    } else if (partition.location) {
      location = session.resolve_location(location);
    }
    location = change.add_partition(table, name, location);
    if (location == join_path(table.directory, name)) {
      change.add_files(location, change.make_staging(table.directory), false);
    } else {
      locations.push_back(std::move(location));
    }
  }
  if (!locations.empty()) upgrade_definition(change, table);
  change.commit();
  for (const std::string& location : locations) create_location(session, location);
}

void alter_partitions(WarehouseSession& session, const StoredTable& table, const ast::AlterTable& statement,
                      const ast::DropPartitions& action) {
  check_is_partitioned(table, statement.table.source);
  // As in Hive, a missing partition is no error even without IF EXISTS.
  std::set<std::string> names;
  for (const ast::PartitionSpec& partition : action.partitions) {
    for (const ast::PartitionValue& item : partition) {
      if (!item.value) throw_at(item.source, "DROP PARTITION needs a value for each column that it names");
    }
    names.insert_range(find_partitions(table, partition));
  }
  if (names.empty()) return;
  CatalogChange change(session, action.purge);
  for (const std::string& name : names) drop_partition(change, table, name);
  upgrade_definition(change, table);
  change.commit();
}

void alter_partitions(WarehouseSession& session, const StoredTable& table, const ast::AlterTable& statement,
                      const ast::RenamePartition& action) {
  const std::string_view source = statement.table.source;
  check_is_partitioned(table, source);
  make_partition_name(table, statement.partition, source);
  const std::string old_name = get_partitions(table, statement.partition)[0];
  const std::string new_name = make_partition_name(table, action.new_partition, source);
  if (has_partition(table, new_name)) throw_partition_exists(table, new_name, action.new_partition[0].source);
  CatalogChange change(session);
  change.add_table(table);
  change.move_path(table.directory, join_path(table.directory, old_name), join_path(table.directory, new_name));
  change.commit();
}

CatalogResult execute(WarehouseSession& session, const ast::RepairTable& statement) {
  const auto [lock, table] = session.lock_table(statement.table);
  check_is_table(table, statement.table.source);
  if (table.metadata.partition_columns.empty()) return {};

  std::vector<std::string> unregistered;
  if (const auto read_lock = lock_for_reading(table.get_data_directory())) {
    unregistered = list_partition_directories(table.get_data_directory(), get_directory_keys(table));
  }
  std::vector<std::string> missing;
  std::set<std::string> data_directories;
  for (const std::string& name : find_partitions(table)) {
    const std::string directory = get_partition_data_directory(join_path(table.directory, name));
    if (is_missing(directory)) missing.push_back(name);
    data_directories.insert(directory);
  }
  std::erase_if(unregistered, [&](const std::string& name) {
    return has_partition(table, name) || data_directories.contains(join_path(table.get_data_directory(), name));
  });

  CatalogResult result{.column_names = {"result"}};
  append_report_row(result, "Partitions not in metastore:", table, unregistered);
  append_report_row(result, "Partitions missing from filesystem:", table, missing);
  if (!statement.repair) return result;
  if (!statement.add_partitions) unregistered.clear();
  if (!statement.drop_partitions) missing.clear();
  CatalogChange change(session);
  for (const std::string& name : unregistered) {
    change.add_partition(table, name);
    result.rows.push_back({format_text("Repair: Added partition to metastore {}:{}", table.name, name)});
  }
  for (const std::string& name : missing) {
    drop_partition(change, table, name);
    result.rows.push_back(
        {format_text("Repair: Dropped partition from metastore {}:{}", table.get_qualified_name(), name)});
  }
  change.commit();
  return result;
}

// No statistics are kept, so this only checks the names.
void execute(WarehouseSession& session, const ast::AnalyzeTable& statement) {
  const StoredTable table = session.get_table(statement.table);
  check_is_table(table, statement.table.source);
  if (!statement.partition.empty()) get_partitions(table, statement.partition);
}

}  // namespace hiveless
