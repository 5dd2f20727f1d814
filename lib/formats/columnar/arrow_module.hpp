// The interface of the module that reads and writes Parquet and ORC on Apache Arrow (lib/connectors/arrow).
//
// Arrow takes some 30 ms to load, so the module is loaded on first use. It has its own copy of the C++ runtime, so no
// exception crosses this interface, and neither does any type of Arrow.
#pragma once

#include <array>
#include <cstdint>
#include <expected>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "formats/columnar/writer_defaults.hpp"
#include "formats/dialect.hpp"
#include "types/date.hpp"
#include "types/number.hpp"

namespace hiveless::columnar {

template <typename T>
using Result = std::expected<T, std::string>;
using Metadata = std::map<std::string, std::string, std::less<>>;

inline constexpr int kMicrosecondDigits = 6;

enum class StoredKind : uint8_t {
  boolean,
  integer,
  floating,
  decimal,
  date,
  timestamp,
  string,
  binary,
  list,        // with one child
  map,         // with a key and a value
  structure,   // with one child per member
  union_type,  // with one child per alternative; the tag comes first in its values, and in a field to write
};

// A column of a file, or a child of one.
struct StoredField {
  std::string name;
  StoredKind kind = StoredKind::string;
  int bits = 0;       // of an integer or floating type
  int precision = 0;  // of a decimal
  int scale = 0;      // of a decimal; for writing also a timestamp's digits after the point
  std::vector<StoredField> children{};
  // FileReader::open_table_column() gives such a column as the signed integers of its physical type.
  bool is_unsigned = false;
};

// The type of the entries of DecodedValues::values. `bytes` is std::string_view; `offsets` is uint32_t, with one more
// entry than there are lists.
enum class ValueLayout : uint8_t { int32, int64, int128, float32, float64, bytes, offsets, none };

// One value per row. A boolean is 0 or 1, a date is days since 1970, and a timestamp is seconds with `scale` digits
// after the point. A NULL is zero or empty. All arrays and bytes are followed by kPadding readable bytes.
struct DecodedValues {
  ValueLayout layout = ValueLayout::none;
  size_t size = 0;
  int scale = 0;
  uint8_t* nulls = nullptr;  // 1 for NULL; nullptr if there is none
  void* values = nullptr;
  const int32_t* indices = nullptr;  // if set, `values` is a dictionary, and row i has its entry indices[i]
  bool is_ascii = false;             // if true, all bytes are known to be ASCII
  std::vector<DecodedValues> children{};
};

// Reads one column of one row group, on one thread at a time.
class ColumnReader {
 public:
  virtual ~ColumnReader() = default;
  // `first_row` counts from the start of the row group, is a multiple of the batch size, and increases from call to
  // call. The result is valid until the next call.
  virtual Result<const DecodedValues*> read_values(uint64_t first_row, size_t row_count) noexcept = 0;
};

// A Parquet row group or an ORC stripe.
struct RowGroup {
  uint64_t row_count = 0;
  uint64_t offset = 0;
  uint64_t size_bytes = 0;
  uint64_t uncompressed_bytes = 0;  // an estimate
};

struct StoredStatistics {
  bool may_have_nulls = true;
  bool may_have_values = true;
  // A lower and an upper bound, in the units of DecodedValues. Those of doubles may disregard NaN.
  std::variant<std::monostate, std::array<Int128, 2>, std::array<double, 2>, std::array<std::string, 2>> bounds{};
  int scale = 0;
};

// Thread-safe. It must outlive its column readers.
class FileReader {
 public:
  virtual ~FileReader() = default;

  virtual Result<std::unique_ptr<ColumnReader>> open_column(size_t row_group_index, size_t field_index,
                                                            size_t batch_row_count) const noexcept = 0;
  // As open_column(), but as Hive reads it: timestamps that were converted to UTC have their writer's local time again.
  virtual Result<std::unique_ptr<ColumnReader>> open_table_column(size_t row_group_index, size_t field_index,
                                                                  size_t batch_row_count) const noexcept {
    return open_column(row_group_index, field_index, batch_row_count);
  }
  virtual Result<StoredStatistics> get_statistics(size_t row_group_index, size_t field_index) const noexcept = 0;
  // See hybrid_dates.hpp.
  virtual Result<bool> has_hybrid_calendar() const noexcept = 0;

  std::vector<StoredField> fields;
  std::vector<RowGroup> row_groups;
  Metadata metadata;
  WriterDefaults writer_defaults;  // set by the caller, with a time zone
};

struct StagedTimestamp {
  int64_t seconds;
  int64_t nanoseconds;
};

// The values of a column to write. Each array has one entry per row, also for NULL, which has length 0. `values` holds
// doubles, StagedTimestamps, the concatenated bytes of strings, Int128 for a decimal of more than 18 digits, or else
// int64_t. A list's children have one row per entry, and a structure's have one per row.
struct StagedValues {
  size_t size = 0;
  const uint8_t* nulls = nullptr;
  const uint32_t* lengths = nullptr;  // of strings, lists and maps
  const void* values = nullptr;
  std::vector<StagedValues> children{};
};

enum class Codec : uint8_t { none, snappy, zlib, zstd, lz4, brotli };

struct WriterOptions {
  Format format = Format::parquet;
  Codec codec = Codec::snappy;
  // For Parquet: every release of Hive reads decimals as byte arrays and timestamps as INT96.
  bool uses_legacy_types = false;
  // For Parquet: if not 0, timestamps are INT64 with this many digits after the point, which is 3, 6 or 9.
  int int64_timestamp_scale = 0;
  bool uses_dictionaries = true;
  Metadata metadata{};
};

class EncodedRowGroup {
 public:
  virtual ~EncodedRowGroup() = default;
};

// Each returned string_view holds the next bytes of the file, and is valid until the next call of these two functions.
class FileWriter {
 public:
  virtual ~FileWriter() = default;

  // Thread-safe. The result does not refer to `columns`.
  virtual Result<std::unique_ptr<EncodedRowGroup>> encode(std::span<const StagedValues> columns) const noexcept = 0;
  virtual Result<std::string_view> append(EncodedRowGroup& row_group) noexcept = 0;
  virtual Result<std::string_view> finish() noexcept = 0;
};

// Makes a byte range of a file readable, as for one that mirrors HDFS. Returns an error message, or an empty string.
using FetchRange = std::function<std::string(uint64_t offset, uint64_t size)>;

class ArrowModule {
 public:
  virtual ~ArrowModule() = default;

  // The reader uses its own duplicate of `descriptor`, and calls `fetch_range`, if set, before each read.
  virtual Result<std::unique_ptr<FileReader>> open_reader(Format format, int descriptor, uint64_t size_bytes,
                                                          const FetchRange& fetch_range) const noexcept = 0;
  virtual Result<std::unique_ptr<FileWriter>> open_writer(const std::vector<StoredField>& fields,
                                                          const WriterOptions& options) const noexcept = 0;
};

// Loads the module on the first call. Throws Error if it is not installed.
const ArrowModule& get_arrow_module();

}  // namespace hiveless::columnar

// The module's only exported symbol.
extern "C" [[gnu::visibility("default")]] const hiveless::columnar::ArrowModule* hiveless_get_arrow_module() noexcept;
