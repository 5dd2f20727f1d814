#include "connectors/hbase/stateless_scan.hpp"

#include <protozero/varint.hpp>

#include "common/bytes.hpp"
#include "common/format.hpp"
#include "common/limits.hpp"
#include "connectors/hbase/row_keys.hpp"

namespace hiveless::hbase {
namespace {

// The tags of a cell set's row or a row's key, and of a row's cell.
constexpr char kFirstFieldTag = 0x0A;
constexpr char kSecondFieldTag = 0x12;
constexpr size_t kBlockSizeBytes = 2;
// Covers a row message up to its first cell, for the longest key.
constexpr size_t kLookaheadBytes = 33 << 10;

struct FieldExtent {
  size_t header_size;
  uint64_t payload_size;

  uint64_t size() const { return header_size + payload_size; }
};

// Returns nullopt unless `bytes` starts with the complete header of a field that has kFirstFieldTag.
std::optional<FieldExtent> read_field_header(std::string_view bytes) {
  if (!bytes.starts_with(kFirstFieldTag)) return std::nullopt;
  try {
    const char* position = bytes.data() + 1;
    const auto payload_size = static_cast<uint32_t>(protozero::decode_varint(&position, bytes.end()));
    return FieldExtent{static_cast<size_t>(position - bytes.data()), payload_size};
  } catch (const protozero::exception&) {
    return std::nullopt;
  }
}

// Whether `bytes` starts with a row's header, its key and the tag of a cell.
bool starts_with_row(std::string_view bytes) {
  const std::optional<FieldExtent> row = read_field_header(bytes);
  if (!row) return false;
  const std::string_view payload = bytes.substr(row->header_size, row->payload_size);
  const std::optional<FieldExtent> key = read_field_header(payload);
  return key && key->size() < payload.size() && payload[key->size()] == kSecondFieldTag;
}

std::string format_scan_path(const std::string& parameters, std::span<const std::string> families) {
  std::string path = "/*?cacheblocks=false&" + parameters;
  for (const std::string& family : families) path += "&column=" + encode_url_component(family);
  return path;
}

std::string format_bounds(std::string_view first_key, std::string_view end_key) {
  return format_text("startrow={}&endrow={}", encode_url_component(first_key), encode_url_component(end_key));
}

}  // namespace

std::string ScanResponseDecoder::decode(std::string_view bytes) {
  const bool is_end = bytes.empty();
  std::string_view rest = buffer_.append(bytes);
  std::string rows;
  while (rest.size() >= kBlockSizeBytes) {
    if (unread_block_bytes_ == 0) {
      // The block ends here unless a multiple of 2^16 bytes remains. The next block's size can resemble a row's tag.
      if (rest[0] == kFirstFieldTag && rest.size() < kLookaheadBytes && !is_end) break;
      if (rest[0] != kFirstFieldTag || starts_with_row(rest.substr(kBlockSizeBytes))) unread_block_bytes_.reset();
    }
    if (!unread_block_bytes_) {
      unread_block_bytes_ = std::byteswap(load<uint16_t>(rest.data()));
      rest.remove_prefix(kBlockSizeBytes);
      continue;
    }
    if (rest[0] != kFirstFieldTag) throw TransientError("the response to a scan is malformed", false);
    const std::optional<FieldExtent> row = read_field_header(rest);
    if (row && row->size() > kMaxRowBytes) throw Error("a row is larger than 64 MB");
    if (!row || row->size() > rest.size()) break;
    rows += rest.substr(0, row->size());
    rest.remove_prefix(row->size());
    *unread_block_bytes_ -= row->size();
  }
  buffer_.erase(0, buffer_.size() - rest.size());
  if (is_end && !buffer_.empty()) throw TransientError("the response to a scan is truncated", false);
  return rows;
}

StatelessScan::StatelessScan(const Endpoint& endpoint, const std::string& parameters,
                             std::span<const std::string> families)
    : download_(endpoint, format_scan_path(parameters, families)) {}

std::string StatelessScan::next_rows() {
  while (true) {
    const std::string bytes = download_.read();
    std::string rows = decoder_.decode(bytes);
    if (!rows.empty() || bytes.empty()) return rows;
  }
}

std::string format_range_parameters(const KeyRange& range) {
  return format_bounds(round_down_to_url_key(range.start), round_up_to_url_key(range.stop));
}

std::optional<std::string> find_last_key(const Endpoint& endpoint, const KeyRange& range,
                                         std::span<const std::string> families) {
  // A reversed scan includes its upper bound and excludes its lower one, which is therefore a proper prefix.
  const std::string upper_bound = round_up_to_url_key(range.stop);
  const std::string lower_bound = round_down_to_url_key(drop_suffix(range.start, range.start.empty() ? 0 : 1));
  StatelessScan scan(endpoint,
                     format_text("reversed=true&filter=KeyOnlyFilter()&{}{}", format_bounds(upper_bound, lower_bound),
                                 upper_bound == range.stop ? "&limit=2" : ""),
                     families);
  for (std::string rows; !(rows = scan.next_rows()).empty();) {
    for (RowReader row(rows); row.next();) {
      if (!range.stop.empty() && row.key() >= range.stop) continue;
      std::string key(row.key());
      if (row.next() && row.key() > key) throw Error("the gateway ignores `reversed`; HBase 2.0 or later is required");
      return key >= range.start ? std::optional(std::move(key)) : std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace hiveless::hbase
