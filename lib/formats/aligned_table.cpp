#include "formats/aligned_table.hpp"

#include <algorithm>

#include "common/display_width.hpp"
#include "common/search.hpp"
#include "vector/conversion.hpp"
#include "vector/null_marker.hpp"

namespace hiveless {
namespace {

constexpr size_t kMeasuredLines = 10'000;
constexpr size_t kMeasuredBytes = size_t{4} << 20;
constexpr size_t kMaxColumnWidth = 80;
constexpr size_t kColumnGap = 2;

}  // namespace

void AlignedTable::write(std::string_view lines) {
  while (measuring_ && !lines.empty()) {
    const std::string_view line = take_until(lines, '\n');
    measure(line);
    measured_.append(line);
    measured_.put('\n');
    if (++measured_lines_ == kMeasuredLines || measured_.size() > kMeasuredBytes) finish();
  }
  write_aligned(lines);
}

void AlignedTable::measure(std::string_view line) {
  if (measured_lines_ == 0) columns_.resize(std::count(line.begin(), line.end(), '\t') + 1);
  for (Layout& column : columns_) {
    const std::string_view cell = take_until(line, '\t');
    column.width = std::max(column.width, std::min(get_display_width(cell), kMaxColumnWidth));
    column.numeric &= measured_lines_ == 0 || is_empty_or_null_marker(cell) || is_number(cell);
  }
}

void AlignedTable::finish() {
  if (!std::exchange(measuring_, false)) return;
  std::string_view lines = measured_.view();
  write_aligned(lines.substr(0, lines.find('\n') + 1));
  take_until(lines, '\n');
  Buffer rule;
  for (const Layout& column : columns_) {
    rule.set_end(store(std::fill_n(rule.reserve_tail(column.width + 1), column.width, '-'),
                       &column == &columns_.back() ? '\n' : '\t'));
  }
  write_aligned(rule.view());
  write_aligned(lines);
}

void AlignedTable::write_aligned(std::string_view lines) {
  while (!lines.empty()) {
    std::string_view line = take_until(lines, '\n');
    char* end = aligned_.reserve_tail(line.size() + columns_.size() * (kMaxColumnWidth + kColumnGap));
    size_t pending_spaces = 0;  // spaces are written only where text follows them
    for (const Layout& column : columns_) {
      const std::string_view cell = take_until(line, '\t');
      const size_t padding = column.width - std::min(column.width, get_display_width(cell));
      if (column.numeric) pending_spaces += padding;
      if (!cell.empty()) end = copy_padded(std::fill_n(end, std::exchange(pending_spaces, 0), ' '), cell);
      pending_spaces += kColumnGap + (column.numeric ? 0 : padding);
    }
    aligned_.set_end(store(end, '\n'));
    if (!lines.empty() && aligned_.size() < kMeasuredBytes) continue;
    file_.write(aligned_.view());
    aligned_.clear();
  }
}

}  // namespace hiveless
