// The gateway's stateless scan, `GET /TABLE/*`, which is the only scan that a read-only gateway allows.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "connectors/hbase/download.hpp"
#include "connectors/hbase/messages.hpp"

namespace hiveless::hbase {

// Splits a response into rows. It is a sequence of blocks, each a cell set after the low 16 bits of its size.
class ScanResponseDecoder {
 public:
  // Returns a cell set of the rows that `bytes` completes. Empty `bytes` mark the end of the response.
  std::string decode(std::string_view bytes);

 private:
  std::string buffer_;
  std::optional<uint16_t> unread_block_bytes_;  // modulo 2^16; nullopt before a block's size
};

class StatelessScan {
 public:
  // `parameters` is a URL query. The result may include rows outside the intended range, whose bounds are rounded.
  StatelessScan(const Endpoint& endpoint, const std::string& parameters, std::span<const std::string> families);

  // Returns a cell set of whole rows; an empty one at the end.
  std::string next_rows();

 private:
  Download download_;
  ScanResponseDecoder decoder_;
};

// Returns the parameters of a scan that covers `range`.
std::string format_range_parameters(const KeyRange& range);

// Returns the greatest key in `range` that has a cell in `families`. Throws if its region cannot be read.
std::optional<std::string> find_last_key(const Endpoint& endpoint, const KeyRange& range,
                                         std::span<const std::string> families);

}  // namespace hiveless::hbase
