#include "formats/columnar/columnar_reader.hpp"

#include <cmath>

#include "common/format.hpp"
#include "common/machine_time_zone.hpp"
#include "formats/columnar/columnar_batch.hpp"
#include "formats/columnar/stored_types.hpp"
#include "formats/columnar/table_properties.hpp"
#include "formats/columnar/type_changes.hpp"
#include "io/false_signatures.hpp"
#include "io/foreign_formats.hpp"
#include "io/remote_files.hpp"
#include "io/spill_manager.hpp"
#include "types/hybrid_calendar.hpp"

namespace hiveless::columnar {
namespace {

constexpr uint64_t kBatchRowCount = 4096;
// Larger row groups are divided, so that all threads have work and ordered output need not be held long.
constexpr uint64_t kMaxMorselRowCount = uint64_t{128} << 10;

File copy_to_temporary_file(InputStream& stream) {
  File copy = create_spill_file();
  constexpr size_t kBlockBytes = size_t{256} << 10;
  for (std::string_view block = stream.peek(kBlockBytes); !block.empty(); block = stream.peek(kBlockBytes)) {
    copy.write(block);
    stream.skip(block.size());
  }
  return copy;
}

FetchRange make_fetch_range(const File& file) {
  if (!is_mirrored_path(file.name())) return {};
  return
      [copy = std::make_shared<File>(File::open_to_read(file.name()))](uint64_t offset, uint64_t size) -> std::string {
        try {
          fetch_if_mirrored(*copy, offset, size);
          return {};
        } catch (const std::exception& error) {
          return error.what();
        }
      };
}

uint64_t divide_rounding_up(uint64_t dividend, uint64_t divisor) {
  return dividend / divisor + (dividend % divisor != 0 ? 1 : 0);
}

}  // namespace

ColumnarReader::ColumnarReader(InputStream& stream, Format format, const TextOptions& text, const ReadOptions& read)
    : name_(stream.name()),
      rules_{.format = format, .is_in_table = text.columnar.has_value()},
      byte_range_(read.byte_range) {
  const std::optional<uint64_t> plain_size = stream.get_plain_size();
  const File copy = plain_size ? File() : copy_to_temporary_file(stream);
  const File& input = plain_size ? stream.get_file() : copy;
  std::unique_ptr<FileReader> file = get_value(
      get_arrow_module().open_reader(format, input.descriptor(), input.size().value_or(0), make_fetch_range(input)));
  file->writer_defaults = read.writer_defaults;
  if (read.writer_defaults.time_zone.empty()) file->writer_defaults.time_zone = get_machine_time_zone_name();
  rebases_dates_ = rules_.is_in_table && get_value(file->has_hybrid_calendar());
  file_ = std::move(file);
  uint64_t row_count = 0;
  for (const RowGroup& group : file_->row_groups) end_rows_.push_back(row_count += group.row_count);
  declare_columns(text);
}

void ColumnarReader::declare_columns(const TextOptions& text) {
  const std::vector<StoredField>& fields = file_->fields;
  try {
    for (const StoredField& field : fields) columns.push_back({field.name, get_logical_type(field)});
  } catch (const Error& error) {
    throw_unreadable(error.what());
  }
  if (const auto entry = file_->metadata.find(kUndeclaredColumnsKey); entry != file_->metadata.end()) {
    const std::string list = "," + entry->second + ",";
    for (size_t i = 0; i < columns.size(); ++i) {
      if (columns[i].type == kStringType && list.contains(format_text(",{},", i))) columns[i].type = kUntypedTextType;
    }
  }
  if (text.columns.empty()) {
    if (fields.empty()) throw_unreadable("it has no columns");
    for (size_t i = 0; i < fields.size(); ++i) field_indices_.emplace_back(i);
    return;
  }
  // Without a table, --names renames the columns.
  rules_.is_positional = !text.columnar || matches_by_position(*text.columnar, rules_.format, fields);
  const Schema file_columns = std::exchange(columns, text.columns);
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::string name = text.columnar ? get_stored_name(*text.columnar, i, columns[i].name) : "";
    const auto index = field_indices_.emplace_back(find_stored_field(fields, name, i, rules_.is_positional));
    if (index && !text.columnar && columns[i].type == kUntypedTextType) columns[i].type = file_columns[*index].type;
  }
  if (!text.columnar && columns.size() != fields.size()) {
    throw Error(SourceLocation{name_}, format_text("this {} file has {} columns, but {} are declared",
                                                   get_display_name(rules_.format), fields.size(), columns.size()));
  }
}

void ColumnarReader::throw_unreadable(std::string_view reason) const {
  throw Error(SourceLocation{name_}, format_text("cannot read this {} file, which may be truncated or corrupt: {}",
                                                 get_display_name(rules_.format), escape_unprintable(reason)));
}

std::unique_ptr<ColumnReader> ColumnarReader::open_column(size_t row_group_index, size_t field_index,
                                                          size_t batch_row_count) const {
  return get_value(rules_.is_in_table ? file_->open_table_column(row_group_index, field_index, batch_row_count)
                                      : file_->open_column(row_group_index, field_index, batch_row_count));
}

std::optional<size_t> ColumnarReader::find_field_index(size_t column) const {
  return origins[column].field == kAbsentColumn ? std::nullopt : field_indices_[origins[column].field];
}

std::pair<size_t, uint64_t> ColumnarReader::find_row_group(uint64_t row) const {
  const size_t index = std::ranges::upper_bound(end_rows_, row) - end_rows_.begin();
  return {index, row - (index == 0 ? 0 : end_rows_[index - 1])};
}

std::vector<Morsel> ColumnarReader::list_morsels(const Schema& schema, const ScanHints& hints,
                                                 size_t memory_bytes) const {
  if (hints.sample_range_count > 0) return list_sample_morsels(hints.sample_range_count);
  std::vector<Morsel> morsels;
  for (size_t index = 0; index < file_->row_groups.size(); ++index) {
    const RowGroup& group = file_->row_groups[index];
    const bool is_in_range = !byte_range_ || (group.offset >= byte_range_->first && group.offset < byte_range_->second);
    const StatisticsLookup lookup = [&](size_t column, Arena& arena) {
      return get_statistics(index, column, schema[column].type, arena);
    };
    if (group.row_count == 0 || !is_in_range || (hints.may_match && !hints.may_match(lookup))) continue;

    // A batch holds each value in the decoder's buffers, as a vector, and in the consumer's encoding.
    constexpr uint64_t kValueBytes = 48;
    const uint64_t row_bytes = 2 * (group.uncompressed_bytes / group.row_count) + kValueBytes * schema.size();
    const uint64_t max_batch_row_count = std::max<uint64_t>(memory_bytes / 4 / row_bytes, 64);
    const uint64_t even_row_count =
        divide_rounding_up(group.row_count, divide_rounding_up(group.row_count, kMaxMorselRowCount));
    const uint64_t batch_row_count =
        std::min(hints.prefers_one_batch_per_task ? even_row_count : kBatchRowCount, max_batch_row_count);
    const uint64_t morsel_row_count = hints.prefers_one_batch_per_task
                                          ? batch_row_count
                                          : divide_rounding_up(even_row_count, batch_row_count) * batch_row_count;
    const uint64_t size_bytes = group.size_bytes / divide_rounding_up(group.row_count, morsel_row_count);
    for (uint64_t offset = 0; offset < group.row_count; offset += morsel_row_count) {
      morsels.push_back({end_rows_[index] - group.row_count + offset,
                         std::min(morsel_row_count, group.row_count - offset), batch_row_count, size_bytes});
    }
  }
  return morsels;
}

std::vector<Morsel> ColumnarReader::list_sample_morsels(size_t range_count) const {
  constexpr uint64_t kRangeRowCount = 256;
  std::vector<Morsel> morsels;
  for (size_t i = 0; i < range_count && get_row_count() > 0; ++i) {
    const uint64_t row = (get_row_count() - 1) * i / std::max<size_t>(range_count - 1, 1);
    const auto [row_group_index, offset] = find_row_group(row);
    const uint64_t first_row = row - offset % kRangeRowCount;
    if (morsels.empty() || morsels.back().first_row != first_row)
      morsels.push_back({first_row, std::min(kRangeRowCount, end_rows_[row_group_index] - first_row), kRangeRowCount});
  }
  return morsels;
}

ColumnStatistics ColumnarReader::get_statistics(size_t row_group_index, size_t column, LogicalType type,
                                                Arena& arena) const {
  const std::optional<size_t> field_index = find_field_index(column);
  if (!field_index || type.id == TypeId::untyped_text) return {};
  const LogicalType stored_type = get_logical_type(file_->fields[*field_index]);
  if (!is_lossless_change(stored_type, type)) return {};
  StoredStatistics stored = get_value(file_->get_statistics(row_group_index, *field_index));
  ColumnStatistics result{stored.may_have_nulls || is_time(type), stored.may_have_values};

  DecodedValues bounds{.size = 2, .scale = stored.scale, .is_ascii = true};
  const auto set_bounds = [&]<typename T>(ValueLayout layout, const std::array<T, 2>& values) {
    bounds.layout = layout;
    bounds.values = arena.allocate_array<T>(2).data();
    std::ranges::copy(values, static_cast<T*>(bounds.values));
  };
  if (const auto* integers = std::get_if<std::array<Int128, 2>>(&stored.bounds)) {
    set_bounds(ValueLayout::int128, *integers);
  } else if (const auto* doubles = std::get_if<std::array<double, 2>>(&stored.bounds)) {
    if (std::isnan((*doubles)[0])) return result;
    // NaN is greater than all numbers, but is left out of statistics.
    set_bounds(ValueLayout::float64, std::array{(*doubles)[0], std::nan("")});
  } else if (const auto* strings = std::get_if<std::array<std::string, 2>>(&stored.bounds)) {
    set_bounds(ValueLayout::bytes, std::array{arena.copy((*strings)[0]), arena.copy((*strings)[1])});
  } else {
    return result;
  }
  constexpr std::array<uint32_t, 2> kBothRows{0, 1};
  ParseResult converted = convert_scalars(bounds, stored_type, kBothRows, arena);
  converted.column.type = type;
  const bool may_be_rebased = rebases_dates() && is_time(type) && converted.invalid_indices.empty() &&
                              number_to_time(converted.column.number(0)).seconds < kGregorianCalendarStart;
  if (converted.invalid_indices.empty() && !may_be_rebased) result.bounds = converted.column;
  return result;
}

std::unique_ptr<MorselBatch> ColumnarReader::make_batch() const { return std::make_unique<ColumnarBatch>(); }

std::unique_ptr<BinaryFileReader> open_columnar_file(InputStream& stream, const TextOptions& text,
                                                     const ReadOptions& read) {
  std::string_view first_bytes = stream.peek(kMagicBytes);
  const std::string extension = get_format_extension(stream.name());
  // Hive leaves zero-byte files for empty buckets.
  if (text.columnar && first_bytes.empty()) return nullptr;
  std::optional<Format> format = text.columnar.transform([](const ColumnarStorage& storage) { return storage.format; });
  if (extension == "parquet" || extension == "orc") format = extension == "orc" ? Format::orc : Format::parquet;
  if (first_bytes.starts_with("ORC") || has_parquet_signature(first_bytes)) {
    first_bytes = stream.peek(kSignatureSampleBytes);
    if (!format && is_table_text_file(stream.name(), first_bytes)) return nullptr;
    if (has_parquet_signature(first_bytes)) {
      format = Format::parquet;
    } else if (has_orc_signature(first_bytes) || first_bytes.substr(0, kSignatureSampleBytes).contains('\0')) {
      format = Format::orc;
    }
  }
  if (!format) return nullptr;
  if (!first_bytes.starts_with(format == Format::orc ? "ORC" : "PAR")) {
    throw Error(SourceLocation{stream.name()},
                format_text("this is not {} {} file, although its {} says so", format == Format::orc ? "an" : "a",
                            get_display_name(*format), text.columnar ? "table's definition" : "name"));
  }
  return std::make_unique<ColumnarReader>(stream, *format, text, read);
}

std::optional<FooterSummary> read_footer_summary(const InputFile& file) {
  if (file.path.empty() || !stat_regular_file(file.path)) return {};
  QueryContext private_context;
  InputStream stream(file.path, file.text->encoding, private_context, {}, /*accepts_columnar=*/true,
                     /*accepts_workbook=*/true);
  TextOptions text;
  text.columnar = file.text->columnar;
  const std::unique_ptr<BinaryFileReader> reader = open_columnar_file(stream, text, {});
  if (!reader) return {};
  const auto& columnar = static_cast<const ColumnarReader&>(*reader);
  return FooterSummary{columnar.get_matching_rules().format, columnar.get_row_count()};
}

}  // namespace hiveless::columnar
