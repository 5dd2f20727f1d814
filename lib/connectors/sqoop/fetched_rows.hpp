// Writing the rows that mysql2csv and hbase2csv fetch: one thread fetches while others encode.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "formats/table_writer.hpp"

namespace hiveless::sqoop {

struct FetchedColumn {
  enum class Content : uint8_t {
    plain,  // formatted by the server, such as a number or a date
    text,   // UTF-8 text
    bytes,  // arbitrary bytes, which must be valid UTF-8 to be written
    hex,    // arbitrary bytes, written as 0x...
  };
  std::string name;
  Content content = Content::text;
  std::string null_marker = "\\N";
};

// Cells in row-major order.
class FetchedCells {
 public:
  void add(std::string_view cell) {
    cells_.push_back(arena_.copy(cell));
    bytes_ += cell.size() + 1;
  }
  void add_null() {
    cells_.emplace_back();
    ++bytes_;
  }

  // A NULL has no data().
  StringSpan cells() const { return cells_; }
  size_t bytes() const { return bytes_; }
  void clear();

 private:
  Arena arena_;
  std::vector<std::string_view> cells_;
  size_t bytes_ = 0;
};

struct FetchedTable {
  std::string name;  // for messages
  std::vector<FetchedColumn> columns;
  std::string invalid_utf8_advice;               // for a Content::bytes cell that is not UTF-8
  std::string null_marker_advice;                // for text that equals the NULL marker
  std::function<bool(FetchedCells&)> fetch_row;  // false at the end
};

void write_fetched_rows(const FetchedTable& table, const OutputOptions& output, QueryContext& context);

}  // namespace hiveless::sqoop
