// The statements that send rows to the server, and the encoding of rows for them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "connectors/mysql/table.hpp"
#include "vector/vector.hpp"

namespace hiveless::mysql {

// A column that an export fills.
struct Target {
  const TableColumn* column;
  bool converts_from_utc = false;  // the cells are in UTC, and the session is in another time zone
};

// In the order of the input's columns.
using Targets = std::vector<Target>;

// A cell with a null data() is NULL.
using TargetCells = std::span<const StringSpan>;

// Any range of these rows can be sent by itself.
struct EncodedRows {
  std::string_view text;
  std::span<const size_t> starts;  // one for each row, and the end

  size_t size() const { return starts.size() - 1; }
  std::string_view get_range(size_t first, size_t end) const {
    return text.substr(starts[first], starts[end] - starts[first]);
  }
};

class Statement {
 public:
  enum class Kind : uint8_t { load, insert, upsert, update };

  static Statement load(const Table& table, const Targets& targets);
  static Statement insert(const Table& table, const Targets& targets);
  // `key` holds indices in `targets`.
  static Statement upsert(const Table& table, const Targets& targets, const std::vector<size_t>& key);
  static Statement update(const Table& table, const Targets& targets, const std::vector<size_t>& key);

  Kind kind() const { return kind_; }
  EncodedRows encode(TargetCells cells, Arena& arena) const;
  // The size of the statement for some rows.
  size_t get_size(std::string_view rows) const { return head_.size() + rows.size() + tail_.size(); }
  StatementResult send(Connection& connection, std::string_view rows) const;

 private:
  // One value of a row, with the syntax before it.
  struct Slot {
    std::string before;
    size_t column;
    LiteralKind literal;
  };

  explicit Statement(Kind kind) : kind_(kind) {}
  // Appends the value of targets[column] to the row syntax. `row_end_` holds the text after the last value so far.
  void append_value(const Target& target, size_t column);
  char* write_value(char* to, std::string_view cell, LiteralKind literal) const;

  Kind kind_;
  std::string head_;
  std::vector<Slot> slots_;
  std::string row_end_;  // in SQL, its last byte is left off the last row
  std::string tail_;
};

}  // namespace hiveless::mysql
