// Reads a Parquet file's footer, and chooses the reader of each column.
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/statistics.h>

#include "common/bytes.hpp"
#include "connectors/arrow/array_reader.hpp"
#include "connectors/arrow/formats.hpp"
#include "connectors/arrow/parquet_column_reader.hpp"
#include "connectors/arrow/writer_time_zone.hpp"

namespace hiveless::columnar {
namespace {

parquet::ArrowReaderProperties make_arrow_properties() {
  parquet::ArrowReaderProperties properties(/*use_threads=*/false);
  properties.set_pre_buffer(false);
  properties.set_arrow_extensions_enabled(false);
  return properties;
}

void collect_leaf_indices(const parquet::arrow::SchemaField& field, std::vector<int>& indices) {
  if (field.is_leaf()) indices.push_back(field.column_index);
  for (const auto& child : field.children) collect_leaf_indices(child, indices);
}

// Arrow's nanoseconds wrap around outside the years 1677 to 2262, so a column with INT96 is also read in milliseconds.
class NestedInt96Reader : public ColumnReader {
 public:
  NestedInt96Reader(std::unique_ptr<ArrayReader> nanoseconds, std::unique_ptr<ArrayReader> milliseconds)
      : nanoseconds_(std::move(nanoseconds)), milliseconds_(std::move(milliseconds)) {}

  Result<const DecodedValues*> read_values(uint64_t first_row, size_t row_count) noexcept override {
    return catch_errors([&]() -> const DecodedValues* {
      DecodedValues& values = nanoseconds_->decode_rows(first_row, row_count);
      widen_timestamps(values, milliseconds_->decode_rows(first_row, row_count));
      return &values;
    });
  }

 private:
  void widen_timestamps(DecodedValues& wrapped, const DecodedValues& coarse) {
    for (size_t i = 0; i < wrapped.children.size(); ++i) widen_timestamps(wrapped.children[i], coarse.children[i]);
    if (wrapped.scale == coarse.scale) return;
    auto* exact = nanoseconds_->allocate<Int128>(wrapped.size);
    for (size_t i = 0; i < wrapped.size; ++i) {
      const Int128 start = Int128{static_cast<const int64_t*>(coarse.values)[i]} * 1'000'000;
      exact[i] = start + static_cast<int64_t>(static_cast<const int64_t*>(wrapped.values)[i] - start);
    }
    wrapped.layout = ValueLayout::int128;
    wrapped.values = exact;
  }

  std::unique_ptr<ArrayReader> nanoseconds_;
  std::unique_ptr<ArrayReader> milliseconds_;
};

class ParquetReader : public FileReader {
 public:
  explicit ParquetReader(std::shared_ptr<arrow::io::RandomAccessFile> file)
      : file_(std::move(file)), footer_(parquet::ReadMetaData(file_)) {
    // Arrow would restore its own variants of the types, such as dictionaries, from this entry.
    if (const auto& entries = footer_->key_value_metadata(); entries && entries->Contains("ARROW:schema"))
      check_status(std::const_pointer_cast<arrow::KeyValueMetadata>(entries)->Delete("ARROW:schema"));
    metadata = convert_metadata(footer_->key_value_metadata().get());
    check_status(parquet::arrow::SchemaManifest::Make(footer_->schema(), nullptr, make_arrow_properties(), &manifest_));
    for (const auto& field : manifest_.schema_fields) {
      fields.push_back(describe_field(*field.field));
      fields.back().is_unsigned = arrow::is_unsigned_integer(field.field->type()->id());
    }

    int64_t row_count = 0;
    uint64_t offset = 0;
    for (int index = 0; index < footer_->num_row_groups(); ++index) {
      const auto group = footer_->RowGroup(index);
      if (group->num_rows() < 0 || group->num_columns() != footer_->num_columns())
        throw std::runtime_error("a row group does not match the schema");
      uint64_t size_bytes = 0;
      for (int column = 0; column < group->num_columns(); ++column) {
        const auto chunk = group->ColumnChunk(column);
        size_bytes += chunk->total_compressed_size();
        const bool is_repeated = footer_->schema()->Column(column)->max_repetition_level() > 0;
        if (is_repeated ? chunk->num_values() < group->num_rows() : chunk->num_values() != group->num_rows())
          throw std::runtime_error("a column's number of values does not match its row group");
      }
      row_groups.push_back({static_cast<uint64_t>(group->num_rows()), offset, size_bytes,
                            static_cast<uint64_t>(group->total_byte_size())});
      offset += size_bytes;
      row_count += group->num_rows();
    }
    // Some writers leave the total at zero.
    if (footer_->num_rows() > row_count) throw std::runtime_error("the row groups have fewer rows than the file");
  }

  Result<std::unique_ptr<ColumnReader>> open_column(size_t row_group_index, size_t field_index,
                                                    size_t batch_row_count) const noexcept override {
    return catch_errors([&]() -> std::unique_ptr<ColumnReader> {
      if (find_scalar_column(field_index) != nullptr) return open_leaf(row_group_index, field_index);
      const auto group = static_cast<int>(row_group_index);
      std::vector<int> leaves;
      collect_leaf_indices(manifest_.schema_fields[field_index], leaves);
      auto reader = open_array_reader(group, leaves, batch_row_count, arrow::TimeUnit::NANO);
      const auto is_int96 = [&](int leaf) {
        return footer_->schema()->Column(leaf)->physical_type() == parquet::Type::INT96;
      };
      if (std::ranges::none_of(leaves, is_int96)) return reader;
      return std::make_unique<NestedInt96Reader>(
          std::move(reader), open_array_reader(group, leaves, batch_row_count, arrow::TimeUnit::MILLI));
    });
  }

  Result<std::unique_ptr<ColumnReader>> open_table_column(size_t row_group_index, size_t field_index,
                                                          size_t batch_row_count) const noexcept override {
    if (fields[field_index].is_unsigned) return catch_errors([&] { return open_leaf(row_group_index, field_index); });
    auto reader = open_column(row_group_index, field_index, batch_row_count);
    if (!reader) return reader;
    // As Hive assumes, a Java writer that names no zone converted from the reader's zone, and others did not convert.
    const std::optional<std::string> zone = find_metadata("writer.time.zone");
    const std::optional<std::string> legacy_flag = find_metadata("writer.zone.conversion.legacy");
    const bool is_legacy = legacy_flag ? *legacy_flag == "true" : !zone && writer_defaults.uses_legacy_zone_rules;
    const bool is_converted = has_java_writer() || !writer_defaults.only_java_converts_to_utc;
    return catch_errors([&] {
      return restore_local_times(*std::move(reader), fields[field_index],
                                 zone.value_or(is_converted ? writer_defaults.time_zone : ""), is_legacy);
    });
  }

  Result<StoredStatistics> get_statistics(size_t row_group_index, size_t field_index) const noexcept override {
    return catch_errors([&] {
      StoredStatistics result;
      const parquet::ColumnDescriptor* column = find_scalar_column(field_index);
      if (column == nullptr) return result;
      const auto chunk = footer_->RowGroup(static_cast<int>(row_group_index))
                             ->ColumnChunk(manifest_.schema_fields[field_index].column_index);
      // This is null also for the writers whose statistics are known to be wrong.
      const std::shared_ptr<parquet::Statistics> statistics = chunk->statistics();
      if (!statistics) return result;
      if (statistics->HasNullCount()) {
        result.may_have_nulls = statistics->null_count() != 0;
        result.may_have_values = statistics->null_count() != chunk->num_values();
      }
      if (statistics->HasMinMax()) decode_bounds(*statistics, *column, fields[field_index], result);
      return result;
    });
  }

  Result<bool> has_hybrid_calendar() const noexcept override {
    if (const auto is_proleptic = find_metadata("writer.date.proleptic")) return *is_proleptic == "false";
    if (find_metadata("org.apache.spark.legacyDateTime")) return true;
    const bool is_from_new_spark = !find_metadata("org.apache.spark.version").value_or("2.").starts_with("2.");
    return has_java_writer() && !is_from_new_spark && !writer_defaults.is_parquet_proleptic;
  }

 private:
  std::optional<std::string> find_metadata(std::string_view key) const {
    const auto entry = metadata.find(key);
    return entry == metadata.end() ? std::nullopt : std::optional(entry->second);
  }

  bool has_java_writer() const { return footer_->created_by().starts_with("parquet-mr"); }

  std::unique_ptr<ColumnReader> open_leaf(size_t row_group_index, size_t field_index) const {
    const int column_index = manifest_.schema_fields[field_index].column_index;
    const parquet::ColumnDescriptor& column = *footer_->schema()->Column(column_index);
    const auto chunk = footer_->RowGroup(static_cast<int>(row_group_index))->ColumnChunk(column_index);
    return open_scalar_column(std::make_unique<SkippingPageReader>(*file_, *footer_, *chunk, column), column,
                              fields[field_index]);
  }

  // Returns null unless open_scalar_column() can read the field.
  const parquet::ColumnDescriptor* find_scalar_column(size_t field_index) const {
    const parquet::arrow::SchemaField& field = manifest_.schema_fields[field_index];
    using Type = arrow::Type;
    constexpr std::array kScalarTypes{Type::BOOL,   Type::INT8,   Type::INT16,     Type::INT32,
                                      Type::INT64,  Type::FLOAT,  Type::DOUBLE,    Type::DECIMAL128,
                                      Type::DATE32, Type::STRING, Type::TIMESTAMP, Type::BINARY};
    if (!field.is_leaf() || std::ranges::count(kScalarTypes, field.field->type()->id()) == 0) return nullptr;
    return footer_->schema()->Column(field.column_index);
  }

  static void decode_bounds(const parquet::Statistics& statistics, const parquet::ColumnDescriptor& column,
                            const StoredField& field, StoredStatistics& result) {
    const std::array encoded{statistics.EncodeMin(), statistics.EncodeMax()};
    const auto load_bounds = [&]<typename Source, typename Target>() {
      result.bounds = std::array<Target, 2>{load<Source>(encoded[0].data()), load<Source>(encoded[1].data())};
    };
    result.scale = get_value_scale(column);
    switch (column.physical_type()) {
      case parquet::Type::INT32:
        return load_bounds.operator()<int32_t, Int128>();
      case parquet::Type::INT64:
        return load_bounds.operator()<int64_t, Int128>();
      case parquet::Type::FLOAT:
        return load_bounds.operator()<float, double>();
      case parquet::Type::DOUBLE:
        return load_bounds.operator()<double, double>();
      case parquet::Type::BYTE_ARRAY:
        if (field.kind != StoredKind::decimal) result.bounds = encoded;
        return;
      case parquet::Type::FIXED_LEN_BYTE_ARRAY:
        result.bounds = std::array{load_big_endian(encoded[0]), load_big_endian(encoded[1])};
        return;
      default:
        return;
    }
  }

  std::unique_ptr<ArrayReader> open_array_reader(int row_group_index, const std::vector<int>& leaves,
                                                 size_t batch_row_count, arrow::TimeUnit::type int96_unit) const {
    parquet::ReaderProperties properties(get_padded_pool());
    properties.enable_buffered_stream();
    properties.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrow_properties = make_arrow_properties();
    arrow_properties.set_batch_size(static_cast<int64_t>(batch_row_count));
    arrow_properties.set_coerce_int96_timestamp_unit(int96_unit);
    const std::shared_ptr<parquet::arrow::FileReader> reader = get_result(parquet::arrow::FileReader::Make(
        get_padded_pool(), parquet::ParquetFileReader::Open(file_, properties, footer_), arrow_properties));
    const auto open_cursor = [=](uint64_t /*first_row*/) {
      return ArrayReader::Cursor{get_result(reader->GetRecordBatchReader({row_group_index}, leaves))};
    };
    return std::make_unique<ArrayReader>(open_cursor, UINT64_MAX);
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::shared_ptr<parquet::FileMetaData> footer_;
  parquet::arrow::SchemaManifest manifest_;
};

}  // namespace

std::unique_ptr<FileReader> open_parquet_reader(std::shared_ptr<arrow::io::RandomAccessFile> file) {
  return std::make_unique<ParquetReader>(std::move(file));
}

}  // namespace hiveless::columnar
