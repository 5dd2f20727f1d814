// The parts of an ORC file's metadata that Arrow's adapter does not expose: stripe statistics and stream locations.
#pragma once

#include <arrow/util/compression.h>

#include "connectors/arrow/arrow_support.hpp"

namespace hiveless::columnar {

inline constexpr size_t kOrcChunkHeaderBytes = 3;
inline constexpr int64_t kOrcEpochSeconds = 1'420'070'400;  // timestamps count from 2015

enum class OrcStream : uint8_t { present = 0, data = 1, length = 2, dictionary_data = 3, secondary = 5 };
enum class OrcEncoding : uint8_t { direct = 0, direct_2 = 2, dictionary_2 = 3 };

// Returns the CompressionKind of `codec`, which must not be Brotli.
uint64_t get_orc_compression(Codec codec);
// Returns null for no compression, and for a kind that Arrow lacks.
std::unique_ptr<arrow::util::Codec> create_orc_codec(uint64_t compression);

struct OrcStreamBytes {
  std::string bytes;  // decompressed
  bool has_version_2_encoding = false;
};

// The const functions are thread-safe.
class OrcMetadata {
 public:
  // `tail` is the file's serialized FileTail message.
  OrcMetadata(std::shared_ptr<arrow::io::RandomAccessFile> file, const std::string& tail);

  // Returns bounds only for integers, doubles, dates and strings. The first call reads those of all stripes.
  StoredStatistics get_statistics(size_t stripe_index, int type_id);
  // Empty if the stripe names none.
  std::string read_writer_time_zone(size_t stripe_index) const;
  OrcStreamBytes read_secondary_stream(size_t stripe_index, int type_id) const;
  // False for LZO, where the two functions above throw.
  bool can_decompress() const { return compression_ == 0 || create_orc_codec(compression_); }

  // Whether the type is a timestamp that is stored in UTC, whatever the writer's zone is.
  bool is_instant(int type_id) const;
  bool has_hybrid_calendar(bool is_proleptic_by_default) const;
  // Returns a view of the file with another footer, in which each timestamp is a bigint.
  std::shared_ptr<arrow::io::RandomAccessFile> open_seconds_view() const;

 private:
  struct Stripe {
    uint64_t offset = 0;
    uint64_t footer_offset = 0;
    uint64_t footer_bytes = 0;
  };

  std::string read_decompressed(uint64_t offset, uint64_t size_bytes) const;

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::string postscript_;
  std::string footer_;
  std::vector<Stripe> stripes_;
  uint64_t compression_ = 0;
  uint64_t block_bytes_ = 0;
  uint64_t writer_version_ = 0;
  uint64_t statistics_offset_ = 0;
  uint64_t statistics_bytes_ = 0;
  std::optional<std::string> statistics_message_;
  std::vector<std::vector<std::string_view>> statistics_;  // by stripe and type id
};

}  // namespace hiveless::columnar
