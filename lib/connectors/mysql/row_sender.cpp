#include "connectors/mysql/row_sender.hpp"

#include <mysqld_error.h>

#include <algorithm>

#include "common/format.hpp"

namespace hiveless::mysql {
namespace {

using Kind = Statement::Kind;

// Warnings about the statement, not about a row.
bool is_harmless_warning(const TextRow& warning) {
  const auto code = std::stoul(warning[1]);
  return code == ER_WARN_DEPRECATED_SYNTAX || code == ER_BINLOG_UNSAFE_STATEMENT;
}

// Errors that no particular row causes.
bool is_statement_error(const ServerError& error) {
  switch (error.code()) {
    case ER_LOCK_WAIT_TIMEOUT:
    case ER_LOCK_DEADLOCK:
    case ER_QUERY_INTERRUPTED:
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_OPTION_PREVENTS_STATEMENT:
    case ER_RECORD_FILE_FULL:
      return true;
    default:
      return error.is_connection_lost();
  }
}

// The server's row number is relative to the statement, and would contradict the input line in the message.
std::string remove_row_number(std::string message) {
  constexpr std::string_view kRowOne = " at row 1";
  if (const size_t at = message.rfind(kRowOne); at != std::string::npos) message.erase(at, kRowOne.size());
  return message;
}

}  // namespace

RowSender::RowSender(Connection& connection, const Statement& statement)
    : connection_(connection), statement_(statement) {
  constexpr size_t kPacketOverhead = 16;
  const size_t packet = std::stoull(connection.fetch_all("SELECT @@max_allowed_packet")[0][0]) - kPacketOverhead;
  max_statement_bytes_ = statement.kind() == Kind::load ? SIZE_MAX : packet;
  // The server copies the remainder of a packet for each UPDATE in it.
  target_statement_bytes_ =
      statement.kind() == Kind::update ? std::min<size_t>(packet, 32 << 10) : max_statement_bytes_;
  if (statement.kind() == Kind::update) connection.enable_multi_statements();
}

std::optional<RejectedRow> RowSender::send(const EncodedRows& rows) {
  return rows.size() == 0 ? std::nullopt : send_range(rows, 0, rows.size());
}

// Many server errors, such as a duplicate key, do not identify the row, so it is found by bisection.
std::optional<RejectedRow> RowSender::send_range(const EncodedRows& rows, size_t first, size_t end) {
  const std::string_view text = rows.get_range(first, end);
  const size_t count = end - first;
  if (count == 1 && statement_.get_size(text) > max_statement_bytes_) {
    return RejectedRow{first, "it is larger than the server's max_allowed_packet"};
  }
  if (count == 1 || statement_.get_size(text) <= target_statement_bytes_) {
    const std::optional<std::string> error_message = try_send(text, count);
    if (!error_message) return std::nullopt;
    if (count == 1) return RejectedRow{first, remove_row_number(*error_message)};
  }
  const size_t middle = first + count / 2;
  const std::optional<RejectedRow> rejected = send_range(rows, first, middle);
  return rejected ? rejected : send_range(rows, middle, end);
}

std::optional<std::string> RowSender::try_send(std::string_view rows, size_t count) {
  connection_.execute("SAVEPOINT row_range");
  std::optional<std::string> error_message;
  try {
    const StatementResult result = statement_.send(connection_, rows);
    error_message = check_result(result, count);
    if (!error_message) matched_row_count_ += result.row_count;
  } catch (const ServerError& error) {
    if (is_statement_error(error)) throw;
    const bool is_key_conflict = statement_.kind() == Kind::upsert && error.code() == ER_SUBQUERY_NO_1_ROW;
    error_message =
        is_key_conflict ? "it repeats another unique key of a row with a different --update-key" : error.what();
  }
  if (error_message && count > 1) connection_.execute("ROLLBACK TO SAVEPOINT row_range");
  return error_message;
}

// LOAD DATA LOCAL reports as warnings what INSERT rejects, and INSERT reports some rounding only as a note.
std::optional<std::string> RowSender::check_result(const StatementResult& result, size_t count) {
  if (result.warning_count > 0) {
    const std::vector<TextRow> warnings = connection_.fetch_all("SHOW WARNINGS");
    const auto harmful = std::find_if_not(warnings.begin(), warnings.end(), is_harmless_warning);
    if (harmful != warnings.end()) return format_text("{} (MySQL warning {})", (*harmful)[2], (*harmful)[1]);
    if (warnings.size() < result.warning_count) return "the server gave a warning, but did not keep its text";
  }
  if (statement_.kind() == Kind::load && result.row_count != count) return "the server skipped it";
  return std::nullopt;
}

}  // namespace hiveless::mysql
