// A column of a MySQL table, and the validation of cells against it. The server rounds 6.5 into an INT, drops
// fractions of a second and reads 2 as an ENUM's second member, all without a warning, so these are checked here.
#pragma once

#include <string>
#include <vector>

#include "connectors/sqoop/options.hpp"
#include "types/number.hpp"
#include "vector/batch.hpp"

namespace hiveless::mysql {

// From information_schema.columns.
struct ColumnMetadata {
  std::string name;
  std::string data_type;    // decimal
  std::string column_type;  // decimal(10,2) unsigned
  bool nullable;
  std::string extra;
  std::string length;  // characters, bytes, bits or digits
  std::string scale;   // digits after the point; empty if that is not fixed
  bool is_computed;    // generated, or with an expression as its default or ON UPDATE value
};

// How a statement represents a column's values.
enum class LiteralKind : uint8_t { text, number, bits, hex };

// How the input represents NULL and binary values.
struct CellFormat {
  sqoop::NullMarkers null_markers;
  bool binary_as_hex = false;
};

class TableColumn {
 public:
  TableColumn(ColumnMetadata metadata, CellFormat cell_format);

  const std::string& name() const { return metadata_.name; }
  const ColumnMetadata& metadata() const { return metadata_; }
  bool is_generated() const { return metadata_.extra.contains(" GENERATED"); }
  // False for generated and invisible columns.
  bool is_positional_target() const;
  // Whether the server interprets this column's text in the session's time zone.
  bool is_instant() const { return metadata_.data_type == "timestamp"; }
  LiteralKind get_literal_kind() const;
  // Whether --input-null-string replaces `\N`, which is then ordinary text.
  bool has_custom_null_marker() const { return is_string() && cell_format_.null_markers.string_marker != "\\N"; }

  // The members of an ENUM or a SET.
  const std::vector<std::string>& members() const { return members_; }
  void set_members(std::vector<std::string> members) { members_ = std::move(members); }

  // Returns the text to send for each cell, with a null data() for NULL. Reports a row error for a cell that would
  // change.
  StringSpan convert_cells(StringSpan cells, SourceBatch& batch) const;

 private:
  enum class Category : uint8_t {
    text,
    padded_text,
    bytes,
    padded_bytes,
    member,
    members,
    integer,
    bits,
    year,
    decimal,
    float32,
    float64,
    date,
    datetime,
    time,
    vector
  };

  // The text to send, or the reason why the cell is rejected.
  struct ConvertedCell {
    std::string_view text;
    std::string_view problem{};
  };

  static Category get_category(const std::string& data_type);
  bool is_string() const { return category_ <= Category::members; }
  bool is_null_cell(std::string_view cell) const;
  ConvertedCell convert_cell(std::string_view cell, SourceBatch& batch) const;
  ConvertedCell convert_text(std::string_view cell, SourceBatch& batch) const;
  ConvertedCell convert_bytes(std::string_view cell, SourceBatch& batch) const;
  ConvertedCell convert_members(std::string_view cell) const;
  ConvertedCell convert_integer(std::string_view cell, Arena& arena) const;
  ConvertedCell convert_fractional(std::string_view cell, Arena& arena) const;
  ConvertedCell convert_datetime(std::string_view cell, Arena& arena) const;
  ConvertedCell convert_time(std::string_view cell) const;
  ConvertedCell convert_vector(std::string_view cell, SourceBatch& batch) const;

  ColumnMetadata metadata_;
  CellFormat cell_format_;
  Category category_;
  size_t length_;
  long scale_;
  Int128 min_value_ = 0;
  Int128 max_value_ = 0;
  std::vector<std::string> members_;
};

}  // namespace hiveless::mysql
