#include "connectors/hbase/stateful_scan.hpp"

#include <algorithm>
#include <utility>

#include "common/format.hpp"
#include "common/limits.hpp"

namespace hiveless::hbase {
namespace {

constexpr size_t kTargetPageBytes = size_t{1} << 20;

struct CellSetSummary {
  size_t cell_count = 0;
  size_t last_row_offset = 0;
  std::string_view last_key;
};

CellSetSummary summarize_cell_set(std::string_view cell_set) {
  CellSetSummary summary;
  RowReader rows(cell_set);
  for (size_t offset = 0; rows.next(); offset = cell_set.size() - rows.rest().size()) {
    summary = {summary.cell_count + rows.cells().size(), offset, rows.key()};
  }
  return summary;
}

}  // namespace

StatefulScan::StatefulScan(const Endpoint& endpoint, const KeyRange& range, std::span<const std::string> families)
    : gateway_(endpoint) {
  const Response response = gateway_.request("POST", "/scanner", encode_scanner(range, families));
  if (response.is_not_found()) throw Error("the table or family no longer exists");
  // Only the scanner's id is used: behind a proxy, the gateway does not know its own address.
  path_ = "/scanner/" + encode_url_component(response.location.substr(response.location.rfind('/') + 1));
}

StatefulScan::~StatefulScan() {
  try {
    if (!has_failed_) gateway_.request("DELETE", path_);
  } catch (const Error&) {
    // The gateway expires an idle scanner.
  }
}

std::string StatefulScan::next_rows() {
  std::string rows;
  has_failed_ = true;
  while (rows.empty() && !is_finished_) rows = fetch_page();
  has_failed_ = false;
  return rows;
}

std::string StatefulScan::fetch_page() {
  const Response response = gateway_.request("GET", format_text("{}?c={}", path_, cells_per_page_));
  if (response.is_not_found()) throw TransientError("the gateway has lost the scanner", false);

  const size_t withheld_cell_count = summarize_cell_set(last_row_).cell_count;
  std::string rows = std::exchange(last_row_, {}) + response.body;
  const CellSetSummary summary = summarize_cell_set(rows);
  is_finished_ = summary.cell_count - withheld_cell_count < cells_per_page_;
  if (is_finished_) return rows;

  cells_per_page_ =
      std::clamp<size_t>(cells_per_page_ * kTargetPageBytes / response.body.size(), 1, cells_per_page_ * 8);
  last_row_ = rows.substr(summary.last_row_offset);
  if (last_row_.size() > kMaxRowBytes) {
    throw Error(format_text("row {} is larger than 64 MB", quote_for_message(summary.last_key)));
  }
  rows.resize(summary.last_row_offset);
  return rows;
}

}  // namespace hiveless::hbase
