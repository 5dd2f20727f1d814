#include "catalog/warehouse.hpp"

#include "catalog/partition_storage.hpp"
#include "catalog/table_directory.hpp"
#include "catalog/warehouse/path_resolution.hpp"
#include "catalog/warehouse/statements.hpp"
#include "common/format.hpp"
#include "io/directory.hpp"
#include "io/file_status.hpp"

namespace hiveless {
namespace {

// A view's types are those that its query had when it was created; the binder derives the present ones.
Schema make_view_schema(const TableMetadata& view) {
  Schema schema;
  for (const ColumnMetadata& column : view.columns) {
    try {
      schema.push_back({column.name, parse_type(column.type, TypeSyntax::nested)});
    } catch (const UsageError&) {
      schema.push_back({column.name, kStringType});
    }
  }
  return schema;
}

CatalogTable make_catalog_table(WarehouseSession& session, const StoredTable& table) {
  CatalogTable result;
  result.database = table.database;
  result.name = table.name;
  if (table.is_view()) {
    result.columns = make_view_schema(table.metadata);
    result.view = {table.metadata.view_query, table.metadata.view_database};
    return result;
  }
  TableDefinition definition = table.make_definition();
  result.has_default_partition = find_default_partitions(table.directory, definition);
  result.is_columnar = definition.columnar.has_value();
  result.columns = std::move(definition.columns);
  result.partition_columns = std::move(definition.partition_columns);
  result.input.paths = {table.directory};
  result.input.read.lenient = true;
  result.input.check_table_version = session.make_version_check(table);
  return result;
}

template <typename Node>
std::optional<CatalogResult> execute_node(WarehouseSession& session, const Node& node) {
  if constexpr (std::same_as<Node, ast::CreateTable>) {
    if (node.query) return {};
  } else if constexpr (std::same_as<Node, ast::Show>) {
    if (node.kind == ast::Show::Kind::functions) return {};
  }
  if constexpr (requires {
                  { execute(session, node) } -> std::same_as<void>;
                }) {
    execute(session, node);
    return CatalogResult{};
  } else if constexpr (requires { execute(session, node); }) {
    return execute(session, node);
  } else {
    return {};
  }
}

}  // namespace

Warehouse::Warehouse(WarehouseOptions options) : session_(std::make_unique<WarehouseSession>(std::move(options))) {}

Warehouse::~Warehouse() = default;

const std::string& Warehouse::get_current_database() const { return session_->get_current_database(); }

void Warehouse::use_database(const ast::Identifier& name) { execute(*session_, ast::UseDatabase{name}); }

std::optional<CatalogTable> Warehouse::find_table(const ast::TableName& name) {
  return session_->find_table(name).transform(
      [&](const StoredTable& table) { return make_catalog_table(*session_, table); });
}

CatalogTable Warehouse::get_table(const ast::TableName& name) {
  return make_catalog_table(*session_, session_->get_table(name));
}

uint64_t Warehouse::get_table_size(const CatalogTable& table) {
  if (table.view) return 0;
  InputOptions input = table.input;
  input.check_table_version = nullptr;
  uint64_t size = 0;
  for (const InputFile& file : resolve_input(input).files)
    size += stat_regular_file(file.path).value_or(FileStatus{}).size;
  return size;
}

std::vector<std::string> Warehouse::list_databases() { return session_->list_databases(); }

std::vector<std::string> Warehouse::list_tables(const std::string& database) {
  return session_->list_tables(database.empty() ? get_current_database() : database);
}

std::optional<CatalogResult> Warehouse::execute_statement(const ast::Statement& statement) {
  return std::visit([&](const auto& node) { return execute_node(*session_, node); }, statement.node);
}

void Warehouse::create_view(const ast::CreateView& statement, const Schema& query_columns) {
  execute(*session_, statement, query_columns);
}

TableDefinition Warehouse::get_insert_definition(const ast::TableTarget& target) {
  return make_insert_definition(session_->get_table(target.table), target);
}

std::unique_ptr<PendingInsert> Warehouse::begin_insert(const ast::Insert& statement) {
  return start_insert(*session_, statement);
}

std::unique_ptr<PendingInsert> Warehouse::begin_create_table(const ast::CreateTable& statement,
                                                             const Schema& query_columns) {
  return start_insert(*session_, statement, query_columns);
}

std::string Warehouse::resolve_path(std::string_view path) const {
  return resolve_file_system_path(session_->get_options().fs_root, path);
}

void Warehouse::remove_path(const std::string& path, bool purge) {
  const std::string& fs_root = session_->get_options().fs_root;
  const std::string parent = real_path(std::string(parent_path(path)));
  const std::string entry = join_path(parent, base_name(path));
  if (is_within(session_->get_directory(), entry) || (!fs_root.empty() && entry == real_path(absolute_path(fs_root)))) {
    throw Error(
        format_text("cannot remove {}, because it is --fs-root or holds the warehouse", escape_unprintable(entry)));
  }
  if (!path_exists(entry)) throw_system_error("remove", escape_unprintable(entry));
  CatalogChange change(*session_, purge);
  change.remove_path(parent, entry);
  change.commit();
}

}  // namespace hiveless
