// One session with a MySQL or MariaDB server. It never reconnects, and never sends the server a file.
#pragma once

#include <mysql.h>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/error.hpp"
#include "connectors/mysql/connection_options.hpp"

namespace hiveless::mysql {

class ServerError : public Error {
 public:
  explicit ServerError(MYSQL* handle);

  unsigned code() const { return code_; }
  bool is_connection_lost() const;

 private:
  unsigned code_;
};

// The counts of one statement, or their sums for several.
struct StatementResult {
  uint64_t row_count = 0;  // inserted, or matched by an UPDATE
  uint64_t warning_count = 0;
};

using TextRow = std::vector<std::string>;

struct ResultColumn {
  std::string name;
  enum_field_types type;
};

// A result set that is fetched on demand.
class RowStream {
 public:
  explicit RowStream(MYSQL* handle);
  RowStream(const RowStream&) = delete;
  ~RowStream();

  std::span<const MYSQL_FIELD> fields() const { return {mysql_fetch_fields(result_), mysql_num_fields(result_)}; }

  // Moves to the next row, if there is one.
  bool next();
  bool is_null(size_t column) const { return row_[column] == nullptr; }
  std::string_view value(size_t column) const { return {row_[column], lengths_[column]}; }

 private:
  MYSQL* handle_;
  MYSQL_RES* result_;
  MYSQL_ROW row_ = nullptr;
  const unsigned long* lengths_ = nullptr;
  bool ended_ = false;
};

class Connection {
 public:
  explicit Connection(const sqoop::MysqlOptions& options);
  Connection(const Connection&) = delete;

  // Runs statements that return no rows.
  StatementResult execute(std::string_view sql);
  // Runs a LOAD DATA LOCAL whose file is `data`.
  StatementResult load(std::string_view sql, std::string_view data);
  RowStream stream(std::string_view query);
  // Returns all rows of a small result, with NULL as the empty string.
  std::vector<TextRow> fetch_all(std::string_view query);
  // Returns the columns of `query` without running it; none if the server cannot prepare it.
  std::vector<ResultColumn> describe_result(std::string_view query);

  void enable_multi_statements();
  bool is_mariadb() const { return mariadb_connection(handle_.get()) != 0; }
  unsigned warning_count() const { return mysql_warning_count(handle_.get()); }

 private:
  bool connect(const Settings& settings, TlsMode tls);
  void install_local_infile_handler();
  void send(std::string_view sql);

  std::optional<std::string_view> upload_;  // the unsent data of load()
  std::unique_ptr<MYSQL, decltype(&mysql_close)> handle_{nullptr, mysql_close};
};

}  // namespace hiveless::mysql
