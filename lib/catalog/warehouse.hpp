// The databases, tables and views under one directory, as one session sees them. docs/warehouse.md has the format.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/table_definition.hpp"
#include "formats/input_options.hpp"
#include "parser/statement_ast.hpp"

namespace hiveless {

class WarehouseSession;

struct WarehouseOptions {
  std::string directory = "warehouse";  // created at the first write
  std::string fs_root{};                // the directory that stands for HDFS; empty without --fs-root
  size_t thread_count = 1;
  // Receives messages for standard error, such as where files went in .Trash.
  std::function<void(std::string_view message)> report_notice{};
  // Called periodically while a statement waits for another process; throws to abandon the statement.
  std::function<void()> check_cancelled{};
  // Returns the value that SET has given to a key.
  std::function<std::optional<std::string>(std::string_view key)> get_setting{};
};

struct ViewDefinition {
  std::string query;     // for parse_query
  std::string database;  // in which the query's unqualified table names resolve
};

// A table or view, as the binder needs it.
struct CatalogTable {
  std::string database;
  std::string name;
  // A scan returns `columns` and then `partition_columns`. A view's columns name its query's columns by position.
  Schema columns;
  Schema partition_columns;
  std::vector<bool> has_default_partition;  // for each string key of `partition_columns`; false for other types
  std::optional<ViewDefinition> view;
  bool is_columnar = false;  // stored as Parquet or ORC
  // Scans a table leniently. Its one path is a directory that every tool reads with no other option. All scans of a
  // table in one statement read the same version of it, or fail.
  InputOptions input;
};

// The output of SHOW or DESCRIBE; other statements have no columns. A NULL is the cell `\N`.
struct CatalogResult {
  std::vector<std::string> column_names{};
  std::vector<std::vector<std::string>> rows{};
};

// Where and how the caller writes the rows of one INSERT branch.
struct InsertDestination {
  // An existing, empty directory. Rows from a TableRowEncoder go to `key=value/.../000000_0` beneath it, with one level
  // for each of `definition.partition_columns`, or to `000000_0` if there are none. No file is needed where there are
  // no rows.
  std::string directory{};
  // `partition_columns` holds only the dynamic keys. For INSERT OVERWRITE DIRECTORY there are no columns.
  TableDefinition definition{};
  bool is_skipped = false;  // by IF NOT EXISTS: do not run the query
};

// The writes of one statement. It excludes other writers of its tables, and changes nothing unless it is committed.
class PendingInsert {
 public:
  virtual ~PendingInsert() = default;
  virtual const InsertDestination& get_destination(size_t branch_index) const = 0;
  // Makes all branches visible and durable, or none.
  virtual void commit() = 0;
};

// Not thread-safe. Methods throw SourceError for a fault in a statement, and Error for failed I/O.
class Warehouse {
 public:
  // Accesses no file.
  explicit Warehouse(WarehouseOptions options);
  // Drops the temporary tables.
  ~Warehouse();

  const std::string& get_current_database() const;
  void use_database(const ast::Identifier& name);

  // A temporary table hides a stored one. get_table throws, with the nearest names, if there is no such table or view.
  std::optional<CatalogTable> find_table(const ast::TableName& name);
  CatalogTable get_table(const ast::TableName& name);
  // The total size of a table's files in bytes, as stored.
  static uint64_t get_table_size(const CatalogTable& table);

  // Sorted names, for completion. An empty `database` is the current one.
  std::vector<std::string> list_databases();
  std::vector<std::string> list_tables(const std::string& database = {});

  // Executes USE, LOAD DATA, TRUNCATE, ALTER, DROP (except macros), MSCK, ANALYZE, SHOW and DESCRIBE (except
  // functions), CREATE DATABASE, and CREATE TABLE without a query. Returns nothing for any other statement.
  std::optional<CatalogResult> execute_statement(const ast::Statement& statement);
  // `query_columns` is the output of the bound query.
  void create_view(const ast::CreateView& statement, const Schema& query_columns);

  // Validates `target`, and returns the definition that its destination will have. Changes and locks nothing.
  TableDefinition get_insert_definition(const ast::TableTarget& target);
  // Waits for other writers of the targets. Call it after binding the queries and before executing them.
  std::unique_ptr<PendingInsert> begin_insert(const ast::Insert& statement);
  // CREATE TABLE AS SELECT, with one branch. The destination's columns are those of `query_columns`, in order, less the
  // ones that PARTITIONED BY names, which are its partition columns.
  std::unique_ptr<PendingInsert> begin_create_table(const ast::CreateTable& statement, const Schema& query_columns);

  // The local, absolute path of a path or URL of the `dfs` command. Throws if it leads out of --fs-root.
  std::string resolve_path(std::string_view path) const;
  // Removes a resolved file or directory. Unless `purge`, files that hiveless did not write go to .Trash.
  void remove_path(const std::string& path, bool purge);

 private:
  std::unique_ptr<WarehouseSession> session_;
};

}  // namespace hiveless
