// The state of a Warehouse, and the mapping from names to directories.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "catalog/commit/transaction.hpp"
#include "catalog/table_metadata.hpp"
#include "catalog/warehouse.hpp"

namespace hiveless {

inline constexpr std::string_view kDefaultDatabase = "default";

struct StoredTable {
  std::string database{};
  std::string name{};
  std::string directory{};  // with symbolic links resolved
  bool is_temporary = false;
  TableMetadata metadata{};
  std::string script{};  // the contents of _schema.hql

  bool is_view() const { return !metadata.view_query.empty(); }
  // Whether dropping the table or a partition removes the data.
  bool owns_data() const;
  std::string get_schema_path() const;
  // The directory of an unpartitioned table's files, or the parent of a new partition's.
  const std::string& get_data_directory() const { return metadata.location.empty() ? directory : metadata.location; }
  std::string get_qualified_name() const { return database + "." + name; }
  TableDefinition make_definition() const { return make_table_definition(metadata, get_schema_path()); }
};

// A table, and the lock that excludes its other writers.
struct LockedTable {
  File lock;
  StoredTable table;
};

class WarehouseSession {
 public:
  explicit WarehouseSession(WarehouseOptions options) : options_(std::move(options)) {}
  WarehouseSession(const WarehouseSession&) = delete;
  WarehouseSession& operator=(const WarehouseSession&) = delete;
  ~WarehouseSession();

  const WarehouseOptions& get_options() const { return options_; }
  // Absolute, with symbolic links resolved.
  const std::string& get_directory();
  void report_notice(std::string_view message) const;
  // Resolves a LOCATION clause, and its symbolic links.
  std::string resolve_location(std::string_view location) const;

  const std::string& get_current_database() const { return current_database_; }
  void set_current_database(std::string name) { current_database_ = std::move(name); }
  const std::string& get_database_name(const ast::TableName& name) const;
  std::string get_database_directory(const std::string& database);
  bool has_database(const std::string& database);
  // Throws SourceError at `source` if there is no such database.
  void check_database(const std::string& database, std::string_view source);
  std::vector<std::string> list_databases();

  // The path that has the table's name, which need not exist.
  std::string get_table_path(const std::string& database, const std::string& name, bool is_temporary);
  // Looks among either the temporary or the stored tables.
  std::optional<StoredTable> load_table(const std::string& database, const std::string& name, bool is_temporary);
  std::optional<StoredTable> find_table(const ast::TableName& name);
  StoredTable get_table(const ast::TableName& name);
  std::vector<std::string> list_tables(const std::string& database);

  // Waits for the other writers of the tables, which need not exist, and prevents their databases from being dropped.
  File lock_tables(std::span<const ast::TableName> names);
  LockedTable lock_table(const ast::TableName& name);
  // Waits for the writers of all tables in `database`.
  File lock_database(const std::string& database);

  // Unless `purge`, discarded files that hiveless did not write go to .Trash.
  TransactionOptions make_transaction_options(bool purge);
  // The value for InputOptions::check_table_version.
  std::function<void()> make_version_check(const StoredTable& table);

 private:
  // What the first scan of a table saw; empty before that.
  using ScannedVersion = std::string;

  const std::string& make_temporary_directory();
  void recover_if_interrupted();
  std::string get_lock_path();

  WarehouseOptions options_;
  std::string directory_;
  std::string current_database_{kDefaultDatabase};

  // Temporary tables are the displaced files of a staging directory, so that they are removed also after a crash.
  std::optional<StagingDirectory> temporary_staging_;
  std::string temporary_directory_;

  // By table directory. An entry expires with the plans of its statement.
  std::map<std::string, std::weak_ptr<ScannedVersion>> scanned_versions_;
};

}  // namespace hiveless
