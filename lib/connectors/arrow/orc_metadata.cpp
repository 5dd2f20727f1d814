// The field numbers are those of orc_proto.proto in the ORC specification.
#include "connectors/arrow/orc_metadata.hpp"

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "connectors/arrow/replaced_tail_file.hpp"

namespace hiveless::columnar {
namespace {

using protozero::pbf_wire_type;

protozero::pbf_reader open_message(std::string_view message) { return {message.data(), message.size()}; }

std::vector<std::string_view> list_byte_fields(std::string_view message, uint32_t field_number) {
  std::vector<std::string_view> fields;
  for (auto reader = open_message(message); reader.next(field_number, pbf_wire_type::length_delimited);) {
    const protozero::data_view field = reader.get_view();
    fields.emplace_back(field.data(), field.size());
  }
  return fields;
}

std::optional<std::string_view> find_byte_field(std::string_view message, uint32_t field_number) {
  const std::vector<std::string_view> fields = list_byte_fields(message, field_number);
  return fields.empty() ? std::nullopt : std::optional(fields.back());
}

std::optional<uint64_t> find_integer_field(std::string_view message, uint32_t field_number) {
  auto reader = open_message(message);
  return reader.next(field_number, pbf_wire_type::varint) ? std::optional(reader.get_uint64()) : std::nullopt;
}

uint64_t get_integer_field(std::string_view message, uint32_t field_number) {
  return find_integer_field(message, field_number).value_or(0);
}

std::optional<double> find_double_field(std::string_view message, uint32_t field_number) {
  auto reader = open_message(message);
  return reader.next(field_number, pbf_wire_type::fixed64) ? std::optional(reader.get_double()) : std::nullopt;
}

enum class OrcTypeKind : uint8_t { bigint = 4, timestamp = 9, timestamp_instant = 18 };

OrcTypeKind get_type_kind(std::string_view type) { return static_cast<OrcTypeKind>(get_integer_field(type, 1)); }

// Indexed by CompressionKind. Arrow has no LZO.
constexpr std::array kOrcCodecs{Codec::none, Codec::zlib, Codec::snappy, Codec::none, Codec::lz4, Codec::zstd};

// Returns the decompressed size. For zstd, Arrow's one-shot function requires that size in advance.
size_t decompress_chunk(arrow::util::Codec& codec, std::string_view chunk, std::span<uint8_t> output) {
  const auto* start = reinterpret_cast<const uint8_t*>(chunk.data());
  if (codec.compression_type() != arrow::Compression::ZSTD) {
    return get_result(codec.Decompress(std::ssize(chunk), start, std::ssize(output), output.data()));
  }
  const std::shared_ptr<arrow::util::Decompressor> stream = get_result(codec.MakeDecompressor());
  const auto result = get_result(stream->Decompress(std::ssize(chunk), start, std::ssize(output), output.data()));
  if (!stream->IsFinished()) throw std::runtime_error("a zstd chunk is incomplete");
  return result.bytes_written;
}

}  // namespace

uint64_t get_orc_compression(Codec codec) { return std::ranges::find(kOrcCodecs, codec) - kOrcCodecs.begin(); }

std::unique_ptr<arrow::util::Codec> create_orc_codec(uint64_t compression) {
  if (compression >= kOrcCodecs.size()) return nullptr;
  arrow::util::GZipCodecOptions options;
  options.gzip_format = arrow::util::GZipFormat::DEFLATE;
  // ORC's own writers favour speed too.
  if (kOrcCodecs[compression] == Codec::zlib) options.compression_level = 1;
  return get_result(arrow::util::Codec::Create(convert_codec(kOrcCodecs[compression]), options));
}

OrcMetadata::OrcMetadata(std::shared_ptr<arrow::io::RandomAccessFile> file, const std::string& tail)
    : file_(std::move(file)),
      postscript_(find_byte_field(tail, 1).value_or("")),
      footer_(find_byte_field(tail, 2).value_or("")) {
  constexpr uint64_t kDefaultBlockBytes = uint64_t{256} << 10;
  constexpr uint64_t kMaxBlockBytes = uint64_t{1} << 23;
  compression_ = get_integer_field(postscript_, 2);
  block_bytes_ = std::min(find_integer_field(postscript_, 3).value_or(kDefaultBlockBytes), kMaxBlockBytes);
  statistics_bytes_ = get_integer_field(postscript_, 5);
  writer_version_ = get_integer_field(postscript_, 6);
  // The statistics are followed by the footer, the postscript and one byte with the postscript's size.
  statistics_offset_ = get_integer_field(tail, 3) - 1 - get_integer_field(tail, 4) - get_integer_field(postscript_, 1) -
                       statistics_bytes_;
  for (const std::string_view stripe : list_byte_fields(footer_, 3)) {
    const uint64_t offset = get_integer_field(stripe, 1);
    stripes_.push_back(
        {offset, offset + get_integer_field(stripe, 2) + get_integer_field(stripe, 3), get_integer_field(stripe, 4)});
  }
}

// Each chunk has a header of three bytes: twice its size, plus 1 if it is not compressed.
std::string OrcMetadata::read_decompressed(uint64_t offset, uint64_t size_bytes) const {
  if (std::cmp_greater(size_bytes, get_result(file_->GetSize()))) throw std::runtime_error("a stream exceeds the file");
  std::string input(size_bytes, '\0');
  read_exactly(*file_, static_cast<int64_t>(offset), std::ssize(input), input.data());
  if (compression_ == 0) return input;
  const std::unique_ptr<arrow::util::Codec> codec = create_orc_codec(compression_);
  if (!codec) throw std::runtime_error("its codec is not supported");
  std::string output;
  ScratchBuffer block;
  for (std::string_view rest = input; !rest.empty();) {
    uint32_t header = 0;
    rest.copy(reinterpret_cast<char*>(&header), kOrcChunkHeaderBytes);
    if (kOrcChunkHeaderBytes + header / 2 > rest.size())
      throw std::runtime_error("a compressed chunk exceeds its stream");
    const std::string_view chunk = rest.substr(kOrcChunkHeaderBytes, header / 2);
    rest.remove_prefix(kOrcChunkHeaderBytes + chunk.size());
    if (header % 2 == 1) {
      output += chunk;
      continue;
    }
    auto* bytes = block.resize<uint8_t>(block_bytes_);
    output.append(reinterpret_cast<const char*>(bytes), decompress_chunk(*codec, chunk, {bytes, block_bytes_}));
  }
  return output;
}

StoredStatistics OrcMetadata::get_statistics(size_t stripe_index, int type_id) {
  if (!statistics_message_) {
    statistics_message_ = can_decompress() ? read_decompressed(statistics_offset_, statistics_bytes_) : "";
    for (const std::string_view stripe : list_byte_fields(*statistics_message_, 1))
      statistics_.push_back(list_byte_fields(stripe, 1));
  }
  // The first release of the writer merged statistics wrongly.
  if (writer_version_ == 0 || statistics_.size() != stripes_.size() ||
      std::cmp_greater_equal(type_id, statistics_[stripe_index].size())) {
    return {};
  }
  const std::string_view column = statistics_[stripe_index][type_id];
  StoredStatistics result{find_integer_field(column, 10) != 0, find_integer_field(column, 1) != 0};
  const auto set_bounds = [&]<typename T>(uint32_t field_number, const auto& find_field, const auto& convert) {
    const std::string_view message = find_byte_field(column, field_number).value_or("");
    const auto lower = find_field(message, 1);
    const auto upper = find_field(message, 2);
    if (lower && upper) result.bounds = std::array{T(convert(*lower)), T(convert(*upper))};
  };
  set_bounds.operator()<Int128>(2, find_integer_field, protozero::decode_zigzag64);
  set_bounds.operator()<double>(3, find_double_field, std::identity());
  set_bounds.operator()<std::string>(4, find_byte_field, std::identity());
  set_bounds.operator()<Int128>(7, find_integer_field, protozero::decode_zigzag64);
  return result;
}

std::string OrcMetadata::read_writer_time_zone(size_t stripe_index) const {
  const Stripe& stripe = stripes_.at(stripe_index);
  const std::string footer = read_decompressed(stripe.footer_offset, stripe.footer_bytes);
  return std::string(find_byte_field(footer, 3).value_or(""));
}

OrcStreamBytes OrcMetadata::read_secondary_stream(size_t stripe_index, int type_id) const {
  const Stripe& stripe = stripes_.at(stripe_index);
  const std::string footer = read_decompressed(stripe.footer_offset, stripe.footer_bytes);
  OrcStreamBytes result;
  result.has_version_2_encoding =
      get_integer_field(list_byte_fields(footer, 2).at(type_id), 1) == std::to_underlying(OrcEncoding::direct_2);
  uint64_t offset = stripe.offset;
  for (const std::string_view stream : list_byte_fields(footer, 1)) {
    const uint64_t size_bytes = get_integer_field(stream, 3);
    if (std::cmp_equal(get_integer_field(stream, 2), type_id) &&
        get_integer_field(stream, 1) == std::to_underlying(OrcStream::secondary))
      result.bytes = read_decompressed(offset, size_bytes);
    offset += size_bytes;
  }
  return result;
}

bool OrcMetadata::is_instant(int type_id) const {
  return get_type_kind(list_byte_fields(footer_, 4).at(type_id)) == OrcTypeKind::timestamp_instant;
}

// Only the Java writer has used that calendar without saying so.
bool OrcMetadata::has_hybrid_calendar(bool is_proleptic_by_default) const {
  constexpr uint64_t kJavaWriter = 0;
  constexpr uint64_t kJulianGregorianCalendar = 1;
  const uint64_t calendar = get_integer_field(footer_, 11);
  if (calendar != 0) return calendar == kJulianGregorianCalendar;
  return !is_proleptic_by_default && get_integer_field(footer_, 9) == kJavaWriter;
}

// The library has serialized both messages, so their fields are in the order of their numbers.
std::shared_ptr<arrow::io::RandomAccessFile> OrcMetadata::open_seconds_view() const {
  std::string footer = footer_;
  for (const std::string_view type : list_byte_fields(footer_, 4)) {
    if (get_type_kind(type) == OrcTypeKind::timestamp || get_type_kind(type) == OrcTypeKind::timestamp_instant)
      footer[type.data() - footer_.data() + 1] = static_cast<char>(OrcTypeKind::bigint);
  }
  std::string tail;
  for (size_t offset = 0; offset < footer.size(); offset += std::max<uint64_t>(block_bytes_, 1)) {
    const std::string_view chunk = std::string_view(footer).substr(offset, std::max<uint64_t>(block_bytes_, 1));
    const size_t header = 2 * chunk.size() + 1;
    tail.append(reinterpret_cast<const char*>(&header), compression_ == 0 ? 0 : kOrcChunkHeaderBytes).append(chunk);
  }
  const size_t footer_bytes = tail.size();
  protozero::pbf_writer(tail).add_uint64(1, footer_bytes);
  auto later_fields = open_message(postscript_);
  if (later_fields.next()) later_fields.skip();
  tail += std::string_view(postscript_).substr(postscript_.size() - later_fields.length());
  tail += static_cast<char>(tail.size() - footer_bytes);
  return replace_file_tail(file_, static_cast<int64_t>(statistics_offset_ + statistics_bytes_), std::move(tail));
}

}  // namespace hiveless::columnar
