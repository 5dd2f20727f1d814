#include "connectors/hbase/scanner.hpp"

#include "connectors/hbase/row_keys.hpp"

namespace hiveless::hbase {

Scanner::Scanner(const Endpoint& endpoint, KeyRange range, std::vector<std::string> families)
    : endpoint_(endpoint),
      remaining_(std::move(range)),
      families_(std::move(families)),
      retry_policy_(endpoint.options.max_retries) {}

bool Scanner::is_finished() const {
  return is_exhausted_ || (!remaining_.stop.empty() && remaining_.start >= remaining_.stop);
}

std::string Scanner::next_rows() {
  while (!is_finished()) {
    try {
      if (!is_range_shrunk_ && !shrink_range()) break;
      std::string cell_set = fetch_rows();
      // At a region that it cannot read, the gateway ends a scan as if the table ended. So a scan that ends before
      // the last key is complete only if the remaining rows have been deleted.
      if (cell_set.empty()) {
        const std::optional<std::string> last_key = shrink_range();
        if (!last_key) break;
        throw TransientError("the gateway ended the scan before row " + quote_for_message(*last_key), false);
      }
      std::string rows = consume_rows(std::move(cell_set));
      if (rows.empty()) continue;
      retry_policy_.reset();
      return rows;
    } catch (const TransientError& failure) {
      stateful_scan_.reset();
      stateless_scan_.reset();
      retry_policy_.wait_before_retry(failure);
    }
  }
  return {};
}

std::optional<std::string> Scanner::shrink_range() {
  std::optional<std::string> last_key = find_last_key(endpoint_, remaining_, families_);
  is_range_shrunk_ = true;
  is_exhausted_ = !last_key;
  if (last_key) remaining_.stop = get_next_key(*last_key);
  return last_key;
}

std::string Scanner::fetch_rows() {
  try {
    if (!is_gateway_read_only_ && !stateful_scan_) stateful_scan_.emplace(endpoint_, remaining_, families_);
  } catch (const ForbiddenError&) {
    is_gateway_read_only_ = true;
  }
  if (stateful_scan_) return stateful_scan_->next_rows();
  if (!stateless_scan_) stateless_scan_.emplace(endpoint_, format_range_parameters(remaining_), families_);
  return stateless_scan_->next_rows();
}

std::string Scanner::consume_rows(std::string cell_set) {
  size_t begin = 0;
  size_t end = 0;
  std::string_view last_key;
  for (RowReader row(cell_set); row.next();) {
    if (!remaining_.stop.empty() && row.key() >= remaining_.stop) {
      is_exhausted_ = true;
      break;
    }
    end = cell_set.size() - row.rest().size();
    if (row.key() < remaining_.start) begin = end;
    last_key = row.key();
  }
  if (begin < end) remaining_.start = get_next_key(last_key);
  return std::move(cell_set).substr(begin, end - begin);
}

}  // namespace hiveless::hbase
