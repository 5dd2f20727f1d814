// The gateway's protocol buffers, which it encodes much faster than JSON. The field numbers are those of
// CellSetMessage.proto and the other definitions in the hbase-rest jar.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hiveless::hbase {

struct Cell {
  std::string_view column;  // family:qualifier
  std::string_view value;
};

// A cell set is a concatenation of row messages, so sets can be joined and split as bytes.
void append_row(std::string& cell_set, std::string_view key, std::span<const Cell> cells);

// Reads the rows of a cell set, merging adjacent messages that have the same key.
class RowReader {
 public:
  explicit RowReader(std::string_view cell_set = {}) : rest_(cell_set) {}

  // Moves to the next row, if there is one.
  bool next();
  std::string_view key() const { return key_; }
  std::span<const Cell> cells() const { return cells_; }
  // The bytes after the current row.
  std::string_view rest() const { return rest_; }

 private:
  bool read_row_message();

  std::string_view rest_;
  std::string_view key_;
  std::vector<Cell> cells_;
};

// An empty bound is open.
struct KeyRange {
  std::string start;
  std::string stop;  // exclusive
};

// A scanner of the newest version of each cell.
std::string encode_scanner(const KeyRange& range, std::span<const std::string> families);

std::string encode_schema(std::string_view table, std::string_view family);
std::vector<std::string> decode_families(std::string_view schema);

}  // namespace hiveless::hbase
