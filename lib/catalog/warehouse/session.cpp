#include "catalog/warehouse/session.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "catalog/partition_name.hpp"
#include "catalog/warehouse/path_resolution.hpp"
#include "catalog/warehouse/writer_lock.hpp"
#include "common/format.hpp"
#include "common/percent_encoding.hpp"
#include "io/directory.hpp"
#include "io/input_stream.hpp"
#include "parser/source_error.hpp"
#include "types/text.hpp"

namespace hiveless {
namespace {

constexpr std::string_view kDatabaseSuffix = ".db";
constexpr std::string_view kTrashDirectory = ".Trash";
constexpr std::string_view kStateDirectory = ".hiveless";

// One path component that is not hidden and cannot be taken for a database's, whatever `name` holds.
std::string make_directory_name(std::string_view name) {
  if (name.empty()) throw UsageError("the name of a table or database cannot be empty");
  std::string escaped;
  append_escaped_path_name(escaped, name);
  std::string result;
  for (const char c : escaped) result += c == '.' ? "%2E" : c == '_' && result.empty() ? "%5F" : std::string(1, c);
  if (result.size() + kDatabaseSuffix.size() > kMaxDirectoryNameBytes) {
    throw UsageError(format_text("the name {} is too long for a directory", quote_for_message(name)));
  }
  return result;
}

// The inverse of make_directory_name, for the names that statements can refer to.
std::optional<std::string> parse_directory_name(std::string_view directory_name) {
  std::string name = to_lower_case(decode_percent_escapes(directory_name));
  const bool has_valid_size = !name.empty() && 3 * name.size() + kDatabaseSuffix.size() <= kMaxDirectoryNameBytes;
  if (name.empty() || (has_valid_size && make_directory_name(name) != directory_name)) return {};
  return name;
}

std::string get_database_path(const std::string& root, const std::string& database) {
  return database == kDefaultDatabase ? root
                                      : join_path(root, make_directory_name(database) + std::string(kDatabaseSuffix));
}

std::string format_suggestion(std::string_view name, const std::vector<std::string>& candidates) {
  const std::string nearest = find_nearest_names(name, {candidates.begin(), candidates.end()});
  return nearest.empty() ? "" : format_text("; did you mean {}?", nearest);
}

// Returns the contents of the schema file of `directory`, after recovery from an interrupted commit.
std::optional<std::string> read_schema_file(const std::string& directory) {
  if (!is_directory(directory)) return {};
  if (const auto lock = lock_for_reading(directory)) {
    const std::string path = join_path(directory, kSchemaFile);
    if (!is_missing(path)) return read_text_file(path);
  }
  // No writer may ever come to clean up after an interrupted CREATE or DROP.
  if (path_exists(join_path(directory, kStagingArea))) {
    if (const auto lock = lock_directory(directory, DirectoryLock::exclusive_if_free)) {
      recover_directory(directory);
      rmdir(directory.c_str());
    }
  }
  return {};
}

void append_table_names(const std::string& database_directory, std::vector<std::string>& names) {
  if (!is_directory(database_directory)) return;
  for (const DirectoryEntry& entry : list_directory(database_directory)) {
    auto name = entry.is_directory && !entry.is_hidden() ? parse_directory_name(entry.name) : std::nullopt;
    if (!name) continue;
    const std::string directory = join_path(database_directory, entry.name);
    const bool is_being_written = path_exists(join_path(directory, kStagingArea));
    if (is_being_written ? read_schema_file(directory).has_value() : path_exists(join_path(directory, kSchemaFile))) {
      names.push_back(std::move(*name));
    }
  }
}

// Every commit replaces or touches the schema file.
std::string read_table_version(const std::string& schema_path) {
  struct stat status{};
  if (stat(schema_path.c_str(), &status) != 0) throw_system_error("open", schema_path);
  return format_text("{} {}.{}", status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

}  // namespace

bool StoredTable::owns_data() const {
  const auto purge = metadata.properties.find("external.table.purge");
  return !is_view() &&
         (!metadata.is_external || (purge != metadata.properties.end() && is_word(purge->second, "true")));
}

std::string StoredTable::get_schema_path() const { return join_path(directory, kSchemaFile); }

WarehouseSession::~WarehouseSession() {
  try {
    const std::string trashed_path = temporary_staging_ ? temporary_staging_->remove(options_.thread_count) : "";
    if (!trashed_path.empty()) report_notice("moved the loaded files of temporary tables to " + trashed_path);
  } catch (const std::exception& error) {
    report_notice(error.what());
  }
}

const std::string& WarehouseSession::get_directory() {
  if (directory_.empty()) directory_ = real_path(absolute_path(options_.directory));
  return directory_;
}

void WarehouseSession::report_notice(std::string_view message) const {
  if (options_.report_notice) options_.report_notice(message);
}

std::string WarehouseSession::resolve_location(std::string_view location) const {
  std::string path = real_path(resolve_file_system_path(options_.fs_root, location));
  if (path_exists(path) && !is_directory(path)) {
    throw UsageError(format_text("the LOCATION {} is not a directory", escape_unprintable(path)));
  }
  return path;
}

const std::string& WarehouseSession::get_database_name(const ast::TableName& name) const {
  return name.database.empty() ? current_database_ : name.database;
}

// DROP DATABASE keeps its journal in the warehouse's own directory.
void WarehouseSession::recover_if_interrupted() {
  if (path_exists(get_journal_path(get_directory()))) lock_for_reading(get_directory());
}

std::string WarehouseSession::get_database_directory(const std::string& database) {
  recover_if_interrupted();
  return get_database_path(get_directory(), database);
}

bool WarehouseSession::has_database(const std::string& database) {
  return database == kDefaultDatabase || is_directory(get_database_directory(database));
}

void WarehouseSession::check_database(const std::string& database, std::string_view source) {
  if (has_database(database)) return;
  throw_at(source, format_text("database {} does not exist{}", quote_for_message(database),
                               format_suggestion(database, list_databases())));
}

std::vector<std::string> WarehouseSession::list_databases() {
  std::vector<std::string> names{std::string(kDefaultDatabase)};
  recover_if_interrupted();
  if (!is_directory(get_directory())) return names;
  for (const DirectoryEntry& entry : list_directory(get_directory())) {
    if (!entry.is_directory || entry.is_hidden() || !entry.name.ends_with(kDatabaseSuffix)) continue;
    auto name = parse_directory_name(entry.name.substr(0, entry.name.size() - kDatabaseSuffix.size()));
    if (name && name != kDefaultDatabase) names.push_back(std::move(*name));
  }
  std::ranges::sort(names);
  return names;
}

const std::string& WarehouseSession::make_temporary_directory() {
  if (temporary_directory_.empty()) {
    make_directory(get_directory());
    const auto lock = lock_directory(get_directory(), DirectoryLock::exclusive);
    recover_directory(get_directory());
    temporary_directory_ = temporary_staging_.emplace(get_directory())
                               .make_displaced_directory(join_path(get_directory(), kTrashDirectory));
  }
  return temporary_directory_;
}

std::string WarehouseSession::get_table_path(const std::string& database, const std::string& name, bool is_temporary) {
  return join_path(
      is_temporary ? get_database_path(make_temporary_directory(), database) : get_database_directory(database),
      make_directory_name(name));
}

std::optional<StoredTable> WarehouseSession::load_table(const std::string& database, const std::string& name,
                                                        bool is_temporary) {
  if (is_temporary && temporary_directory_.empty()) return {};
  const std::string path = get_table_path(database, name, is_temporary);
  std::optional<std::string> script = read_schema_file(path);
  if (!script) return {};
  StoredTable table{database, name, real_path(path), is_temporary, {}, std::move(*script)};
  table.metadata = parse_table_metadata(table.script, table.get_schema_path());
  table.metadata.name = name;
  return table;
}

std::optional<StoredTable> WarehouseSession::find_table(const ast::TableName& name) {
  const std::string& database = get_database_name(name);
  auto table = load_table(database, name.name, true);
  return table ? table : load_table(database, name.name, false);
}

StoredTable WarehouseSession::get_table(const ast::TableName& name) {
  if (auto table = find_table(name)) return std::move(*table);
  const std::string& database = get_database_name(name);
  check_database(database, name.source);
  throw_at(name.source, format_text("table {} not found in database {}{}", quote_for_message(name.name),
                                    quote_for_message(database), format_suggestion(name.name, list_tables(database))));
}

std::vector<std::string> WarehouseSession::list_tables(const std::string& database) {
  std::vector<std::string> names;
  append_table_names(get_database_directory(database), names);
  if (!temporary_directory_.empty()) append_table_names(get_database_path(temporary_directory_, database), names);
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

File WarehouseSession::lock_tables(std::span<const ast::TableName> names) {
  std::map<std::string, WriterLockMode> locks;
  for (const ast::TableName& name : names) {
    const std::string database = make_directory_name(get_database_name(name));
    locks[database] = WriterLockMode::shared;
    locks[join_path(database, make_directory_name(name.name))] = WriterLockMode::exclusive;
  }
  File lock = acquire_writer_locks(get_lock_path(), locks, options_.check_cancelled);
  // The statement reads what the previous writer has committed, not what the planner sampled before the wait.
  std::erase_if(scanned_versions_, [](const auto& entry) { return entry.second.expired(); });
  for (const auto& [directory, version] : scanned_versions_) version.lock()->clear();
  return lock;
}

LockedTable WarehouseSession::lock_table(const ast::TableName& name) {
  // Taking the lock creates the warehouse, which a statement about a missing table should not do.
  if (!path_exists(get_directory())) get_table(name);
  return {lock_tables({&name, 1}), get_table(name)};
}

File WarehouseSession::lock_database(const std::string& database) {
  return acquire_writer_locks(get_lock_path(), {{make_directory_name(database), WriterLockMode::exclusive}},
                              options_.check_cancelled);
}

std::string WarehouseSession::get_lock_path() { return join_path(join_path(get_directory(), kStateDirectory), "lock"); }

TransactionOptions WarehouseSession::make_transaction_options(bool purge) {
  return {.thread_count = options_.thread_count,
          .trash_directory = purge ? "" : join_path(get_directory(), kTrashDirectory),
          .record_directory = join_path(get_directory(), kStateDirectory),
          .report_notice = options_.report_notice};
}

std::function<void()> WarehouseSession::make_version_check(const StoredTable& table) {
  std::weak_ptr<ScannedVersion>& entry = scanned_versions_[table.directory];
  std::shared_ptr<ScannedVersion> scanned = entry.lock();
  if (!scanned) entry = scanned = std::make_shared<ScannedVersion>();
  return [scanned, path = table.get_schema_path(), script = table.script, name = table.get_qualified_name()] {
    const std::string version = read_table_version(path);
    const std::string previous = std::exchange(*scanned, version);
    if ((previous.empty() || previous == version) && read_text_file(path) == script) return;
    throw Error(format_text("another process changed the table {} while the statement was reading it", name));
  };
}

}  // namespace hiveless
