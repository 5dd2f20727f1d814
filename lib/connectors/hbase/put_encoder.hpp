// Encodes rows as puts, with cells as Sqoop writes them.
#pragma once

#include <string>
#include <vector>

#include "connectors/hbase/load.hpp"
#include "connectors/sqoop/source.hpp"

namespace hiveless::hbase {

// The body of one request.
struct PutRequest {
  std::string cell_set;
  std::vector<std::string_view> keys;
  size_t row_count = 0;  // of the input, which may repeat a key
};

struct EncodedBatch {
  std::vector<PutRequest> channels;  // a key always uses the same channel
  size_t rows_without_cells = 0;
};

class PutEncoder {
 public:
  PutEncoder(const sqoop::Source& source, const LoadOptions& options);

  // Throws if `batch` has row errors.
  EncodedBatch encode(SourceBatch& batch) const;

 private:
  struct StoredColumn {
    size_t source;
    std::string name;  // family:qualifier
  };

  StringSpan make_row_keys(SourceBatch& batch, const std::vector<StringSpan>& columns) const;
  // In row-major order, with a null data() for NULL.
  std::span<std::string_view> collect_values(SourceBatch& batch, const std::vector<StringSpan>& columns,
                                             StringSpan keys) const;
  void merge_duplicate_keys(StringSpan keys, std::span<std::string_view> values) const;
  size_t get_channel_index(std::string_view key) const;

  const sqoop::Source& source_;
  const LoadOptions& options_;
  std::vector<size_t> key_columns_;
  std::vector<StoredColumn> stored_;
};

}  // namespace hiveless::hbase
