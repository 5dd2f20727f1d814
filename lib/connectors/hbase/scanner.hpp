// A scan of a key range that resumes after failures, and neither repeats nor misses a row.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/hbase/stateful_scan.hpp"
#include "connectors/hbase/stateless_scan.hpp"

namespace hiveless::hbase {

// The scan stops at the last key that exists when it starts, so it terminates on a table that keeps growing.
class Scanner {
 public:
  Scanner(const Endpoint& endpoint, KeyRange range, std::vector<std::string> families);

  // Returns a cell set of whole rows; an empty one at the end.
  std::string next_rows();

 private:
  bool is_finished() const;
  // Ends `remaining_` after its last key, which it returns; nullopt if there is none.
  std::optional<std::string> shrink_range();
  std::string fetch_rows();
  // Returns the rows of `cell_set` that are in `remaining_`, and advances `remaining_` past them.
  std::string consume_rows(std::string cell_set);

  const Endpoint& endpoint_;
  KeyRange remaining_;
  std::vector<std::string> families_;
  RetryPolicy retry_policy_;
  std::optional<StatefulScan> stateful_scan_;
  std::optional<StatelessScan> stateless_scan_;
  bool is_range_shrunk_ = false;
  bool is_exhausted_ = false;
  bool is_gateway_read_only_ = false;
};

}  // namespace hiveless::hbase
