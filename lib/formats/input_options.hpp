// What to read, and how.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "formats/columnar/writer_defaults.hpp"
#include "formats/dialect.hpp"
#include "io/codec.hpp"
#include "io/file_identity.hpp"
#include "types/schema.hpp"

namespace hiveless {

struct TableDefinition;

// What a table's definition says about its Parquet or ORC files.
struct ColumnarStorage {
  Format format = Format::parquet;
  std::map<std::string, std::string, std::less<>> properties{};  // of the table and its SerDe
  bool operator==(const ColumnarStorage&) const = default;
};

// How a table delimits its nested values.
struct NestedTextOptions {
  char collection_separator = '\x02';
  char map_key_separator = '\x03';
  std::optional<char> escape{};
  std::string null_text = "\\N";
};

class Arena;
class FileParser;
class InputStream;
struct TextOptions;

// `stream` is null for a table with no files.
using OpenParser = std::function<std::unique_ptr<FileParser>(InputStream* stream, const TextOptions& text)>;
// Replaces some of a column's cells by text in `arena`. Thread-safe.
using ConvertCells = std::function<void(std::span<std::string_view> cells, Arena& arena)>;

// How the text of one file is laid out. What is left open is taken from its first row.
struct TextOptions {
  std::string encoding;
  std::string sheet;  // of a workbook: a name or a position; empty for the first visible one
  size_t skip_lines = 0;
  size_t footer_lines = 0;  // dropped from the end of the file
  std::optional<char> separator;
  // A separator of several bytes. It overrides `separator`, and implies no quoting unless `quoting` is set.
  std::string long_separator;
  std::optional<bool> quoting;
  bool backslash_escapes = false;           // as MySQL writes them
  std::optional<ColumnarStorage> columnar;  // if set, the file must be Parquet or ORC
  bool header = true;
  bool is_header_confirmed = false;  // the first row is the header even if it looks like data
  Schema columns;                    // of a file with no header; if empty they are c1, c2, ...
  bool blank_lines_are_rows = false;
  bool allows_trailing_separator = false;  // a row may have one more field, which is empty
  bool ignores_extra_fields = false;
  // If not empty, the type in which each of `columns` is stored. Values are converted from it to the column's type.
  std::vector<LogicalType> stored_types;
  bool quoted_null_marker_is_text = false;
  bool may_end_in_totals = true;
  std::vector<std::string> null_values;
  bool trim = false;
  bool decimal_comma = false;
  std::string join_side;  // "left" or "right" for an input of csvjoin, whose messages name that side's options
  std::optional<NestedTextOptions> nested_text;  // if unset, nested values are JSON, except in files separated by 0x01
  RewriteFunction rewrite;                       // if set, turns the rows into text that these options describe
  OpenParser open_parser;                        // if set, the rows are not delimited text
  ConvertCells convert_timestamps;               // if set, is applied to the cells of timestamp columns
  std::shared_ptr<const TableDefinition> table;  // set by make_text_options(), which another process can repeat
};

// The options that hold for all the files of one input.
struct ReadOptions {
  std::string types;            // as --types takes them
  std::string filename_column;  // appended, with each file's base name
  bool union_columns = false;
  bool lenient = false;
  bool undeclared_as_string = false;  // for destinations in which empty text is not NULL
  std::string rejects_path;
  WriterDefaults writer_defaults;
  std::string empty_input_error;  // if set, an input of zero bytes fails with this message
  std::optional<std::pair<uint64_t, uint64_t>> byte_range;
};

// An input as the command line gives it.
struct InputOptions {
  std::vector<std::string> paths;  // files, directories and `-`; none means standard input
  std::string schema_path;
  TextOptions text;
  ReadOptions read;
  // If set, runs while the table is locked for listing, and throws if it is not the version that the caller expects.
  std::function<void()> check_table_version{};
};

// A trailing column that is the same in all rows of a file.
struct ConstantColumn {
  Field field;
  std::string cell;  // `\N` for NULL
};

struct InputFile {
  std::string path;  // empty for a table with no files, which then gives only its columns
  std::shared_ptr<const TextOptions> text;
  std::vector<ConstantColumn> constants;
  bool columns_only = false;               // its rows are not wanted
  std::optional<FileIdentity> identity{};  // when it was listed; opening any other file at `path` is an error
};

// An input with its directories listed and its CREATE TABLE applied.
struct TableInput {
  std::vector<InputFile> files;  // at least one
  ReadOptions read;
};

}  // namespace hiveless
