// Reads an ORC file through Arrow's adapter, one column of one stripe at a time.
#include <arrow/adapters/orc/adapter.h>

#include <mutex>

#include "connectors/arrow/array_reader.hpp"
#include "connectors/arrow/formats.hpp"
#include "connectors/arrow/orc_timestamps.hpp"
#include "connectors/arrow/writer_time_zone.hpp"

namespace hiveless::columnar {
namespace {

using ArrowOrcReader = arrow::adapters::orc::ORCFileReader;

class OrcReader : public FileReader {
 public:
  explicit OrcReader(const std::shared_ptr<arrow::io::RandomAccessFile>& file)
      : reader_(get_result(ArrowOrcReader::Open(file, get_padded_pool()))),
        orc_metadata_(file, reader_->GetSerializedFileTail()) {
    const std::shared_ptr<arrow::Schema> schema = get_result(reader_->ReadSchema());
    metadata = convert_metadata(schema->metadata().get());
    int type_id = 1;
    for (const auto& field : schema->fields()) {
      fields.push_back(describe_field(*field));
      type_ids_.push_back(std::exchange(type_id, type_id + count_orc_types(fields.back())));
    }
    constexpr uint64_t kAssumedCompressionRatio = 4;
    int64_t row_count = 0;
    for (int64_t index = 0; index < reader_->NumberOfStripes(); ++index) {
      const auto stripe = reader_->GetStripeInformation(index);
      if (stripe.num_rows < 0) throw std::runtime_error("a stripe has a negative number of rows");
      const auto size_bytes = static_cast<uint64_t>(stripe.length);
      row_groups.push_back({static_cast<uint64_t>(stripe.num_rows), static_cast<uint64_t>(stripe.offset), size_bytes,
                            size_bytes * kAssumedCompressionRatio});
      first_rows_.push_back(std::exchange(row_count, row_count + stripe.num_rows));
    }
    if (row_count != reader_->NumberOfRows()) throw std::runtime_error("the stripes do not add up to the file's rows");
  }

  Result<std::unique_ptr<ColumnReader>> open_column(size_t row_group_index, size_t field_index,
                                                    size_t batch_row_count) const noexcept override {
    const auto open_array_reader = [&](bool reads_seconds) {
      const auto open_cursor = [=, this](uint64_t first_row) {
        const std::scoped_lock lock(mutex_);
        ArrowOrcReader& reader = reads_seconds ? get_seconds_reader() : *reader_;
        check_status(reader.Seek(first_rows_[row_group_index] + static_cast<int64_t>(first_row)));
        return ArrayReader::Cursor{
            get_result(reader.NextStripeReader(static_cast<int64_t>(batch_row_count), {static_cast<int>(field_index)})),
            first_row};
      };
      // Without a row index, a seek decodes the stripe from its start.
      const int64_t stride = reader_->GetRowIndexStride();
      return std::make_unique<ArrayReader>(open_cursor, stride > 0 ? 2 * stride : UINT64_MAX);
    };
    return catch_errors([&]() -> std::unique_ptr<ColumnReader> {
      if (!has_timestamps(fields[field_index]) || !orc_metadata_.can_decompress()) return open_array_reader(false);
      return add_timestamp_fallback(
          open_array_reader(false), open_array_reader(true),
          {orc_metadata_, fields[field_index], type_ids_[field_index], row_group_index, batch_row_count},
          writer_defaults.time_zone);
    });
  }

  Result<StoredStatistics> get_statistics(size_t row_group_index, size_t field_index) const noexcept override {
    return catch_errors([&] {
      const std::scoped_lock lock(mutex_);
      return fields[field_index].children.empty()
                 ? orc_metadata_.get_statistics(row_group_index, type_ids_[field_index])
                 : StoredStatistics();
    });
  }

  Result<bool> has_hybrid_calendar() const noexcept override {
    return catch_errors([&] { return orc_metadata_.has_hybrid_calendar(writer_defaults.is_orc_proleptic); });
  }

 private:
  // See orc_timestamps.hpp.
  ArrowOrcReader& get_seconds_reader() const {
    if (!seconds_reader_)
      seconds_reader_ = get_result(ArrowOrcReader::Open(orc_metadata_.open_seconds_view(), get_padded_pool()));
    return *seconds_reader_;
  }

  std::unique_ptr<ArrowOrcReader> reader_;
  mutable std::unique_ptr<ArrowOrcReader> seconds_reader_;
  mutable OrcMetadata orc_metadata_;
  mutable std::mutex mutex_;  // for both readers, and for the statistics
  std::vector<int> type_ids_;
  std::vector<int64_t> first_rows_;
};

}  // namespace

std::unique_ptr<FileReader> open_orc_reader(const std::shared_ptr<arrow::io::RandomAccessFile>& file) {
  return std::make_unique<OrcReader>(file);
}

}  // namespace hiveless::columnar
