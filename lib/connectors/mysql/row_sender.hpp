// Sends rows inside the open transaction, and finds the first that the server rejects or alters.
#pragma once

#include <optional>
#include <string>

#include "connectors/mysql/statement.hpp"

namespace hiveless::mysql {

struct RejectedRow {
  size_t row;
  std::string reason;
};

class RowSender {
 public:
  RowSender(Connection& connection, const Statement& statement);

  // If a row is rejected, the caller must roll back the transaction.
  std::optional<RejectedRow> send(const EncodedRows& rows);

  // The rows that UPDATE statements matched.
  uint64_t matched_row_count() const { return matched_row_count_; }

 private:
  std::optional<RejectedRow> send_range(const EncodedRows& rows, size_t first, size_t end);
  // Stores all the rows, or rolls back and returns the reason.
  std::optional<std::string> try_send(std::string_view rows, size_t count);
  std::optional<std::string> check_result(const StatementResult& result, size_t count);

  Connection& connection_;
  const Statement& statement_;
  size_t max_statement_bytes_;
  size_t target_statement_bytes_;
  uint64_t matched_row_count_ = 0;
};

}  // namespace hiveless::mysql
