// A Parquet or ORC file as the input of a scan.
#pragma once

#include "formats/binary_file_reader.hpp"
#include "formats/columnar/value_conversion.hpp"
#include "formats/input_options.hpp"
#include "io/input_stream.hpp"

namespace hiveless::columnar {

class ColumnarReader : public BinaryFileReader {
 public:
  // `stream` is at the start of a file in `format`. A pipe or a compressed file is first copied to a temporary file.
  ColumnarReader(InputStream& stream, Format format, const TextOptions& text, const ReadOptions& read);

  std::vector<Morsel> list_morsels(const Schema& schema, const ScanHints& hints, size_t memory_bytes) const override;
  std::unique_ptr<MorselBatch> make_batch() const override;

  uint64_t get_row_count() const { return end_rows_.empty() ? 0 : end_rows_.back(); }
  const std::shared_ptr<const FileReader>& get_file() const { return file_; }
  MatchingRules get_matching_rules() const { return rules_; }
  bool rebases_dates() const { return rebases_dates_; }
  std::unique_ptr<ColumnReader> open_column(size_t row_group_index, size_t field_index, size_t batch_row_count) const;
  // Returns the index among the file's fields of a column of the source, or nullopt if the file lacks it.
  std::optional<size_t> find_field_index(size_t column) const;
  // Returns the index of the row group with this row, and the row's position in that group.
  std::pair<size_t, uint64_t> find_row_group(uint64_t row) const;

  // Returns the value of `result`, or throws an Error that names the file.
  template <typename T>
  T get_value(Result<T> result) const {
    if (!result) throw_unreadable(result.error());
    return *std::move(result);
  }
  [[noreturn]] void throw_unreadable(std::string_view reason) const;

 private:
  void declare_columns(const TextOptions& text);
  std::vector<Morsel> list_sample_morsels(size_t range_count) const;
  ColumnStatistics get_statistics(size_t row_group_index, size_t column, LogicalType type, Arena& arena) const;

  std::string name_;
  MatchingRules rules_;
  bool rebases_dates_ = false;
  std::shared_ptr<const FileReader> file_;
  std::vector<std::optional<size_t>> field_indices_;  // of each of `columns`
  std::vector<uint64_t> end_rows_;                    // of each row group
  std::optional<std::pair<uint64_t, uint64_t>> byte_range_;
};

// An OpenBinaryFormat that recognises Parquet and ORC by their first bytes.
std::unique_ptr<BinaryFileReader> open_columnar_file(InputStream& stream, const TextOptions& text,
                                                     const ReadOptions& read);

struct FooterSummary {
  Format format;
  uint64_t row_count;
};

// Returns nullopt unless `file` is a regular file in Parquet or ORC.
std::optional<FooterSummary> read_footer_summary(const InputFile& file);

}  // namespace hiveless::columnar
