// A scanner that the gateway keeps open between requests. It is faster than the stateless scan.
#pragma once

#include <span>
#include <string>

#include "connectors/hbase/gateway.hpp"
#include "connectors/hbase/messages.hpp"

namespace hiveless::hbase {

class StatefulScan {
 public:
  // Throws ForbiddenError on a read-only gateway.
  StatefulScan(const Endpoint& endpoint, const KeyRange& range, std::span<const std::string> families);
  StatefulScan(const StatefulScan&) = delete;
  ~StatefulScan();

  // Returns a cell set of whole rows; an empty one at the end. After an exception the scan cannot continue, since
  // the gateway would skip the response that was lost.
  std::string next_rows();

 private:
  std::string fetch_page();

  Gateway gateway_;
  std::string path_;
  std::string last_row_;  // withheld, since the gateway counts cells and the next page may continue this row
  size_t cells_per_page_ = 64;
  bool is_finished_ = false;
  bool has_failed_ = false;
};

}  // namespace hiveless::hbase
