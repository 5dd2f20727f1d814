#include "formats/concatenate.hpp"

#include <algorithm>
#include <array>

namespace hiveless {
namespace {

size_t total_size(std::span<const StringSpan> parts) {
  size_t size = parts.size() * parts[0].size();
  for (const StringSpan part : parts) {
#pragma GCC unroll 4
    for (const std::string_view cell : part) size += cell.size();
  }
  return size;
}

// A CSV row of bare separators would not read back, so it starts with a quoted empty cell. 0 for other formats.
size_t bare_line_size(Dialect dialect, size_t row_width) { return is_csv(dialect.format) ? row_width : 0; }

// Leaves a separator behind the row too, for the caller to overwrite.
template <typename Parts>
[[gnu::always_inline]] inline char* copy_row(const Parts& parts, size_t row, char separator, char* to) {
#pragma GCC unroll 3
  for (const StringSpan& part : parts) to = store(copy_padded(to, part[row]), separator);
  return to;
}

// Gives `use` a few parts as an array of its own, which stays in registers while bytes are stored.
template <typename Use>
void with_parts(std::span<const StringSpan> parts, const Use& use) {
  if (parts.size() == 1) {
    use(std::array{parts[0]});
  } else if (parts.size() == 2) {
    use(std::array{parts[0], parts[1]});
  } else if (parts.size() == 3) {
    use(std::array{parts[0], parts[1], parts[2]});
  } else {
    use(parts);
  }
}

}  // namespace

StringSpan concatenate(std::span<const StringSpan> parts, char separator, Arena& arena) {
  if (parts.size() == 1) return parts[0];
  const auto cells = arena.allocate_array<std::string_view>(parts[0].size());
  char* const text = arena.allocate_for_copies(total_size(parts));
  with_parts(parts, [=](const auto own_parts) {
    char* end = text;
    for (size_t row = 0; row < cells.size(); ++row) {
      char* start = end;
      end = copy_row(own_parts, row, separator, start);
      cells[row] = {start, end - 1};
    }
  });
  return cells;
}

void append_lines(std::span<const StringSpan> parts, Dialect dialect, size_t row_width, Buffer& out) {
  const size_t rows = parts[0].size();
  const char separator = dialect.separator;
  char* const text = out.reserve_tail(total_size(parts) + 2 * rows);
  if (dialect.format == Format::jsonl) {
    char* end = text;
    for (size_t row = 0; row < rows; ++row)
      end = std::copy_n("}\n", 2, copy_row(parts, row, separator, store(end, '{')) - 1);
    out.set_end(end);
    return;
  }
  const auto bare_size = static_cast<ptrdiff_t>(bare_line_size(dialect, row_width));
  with_parts(parts, [=, &out](const auto own_parts) {
    char* end = text;
    for (size_t row = 0; row < rows; ++row) {
      char* start = end;
      end = copy_row(own_parts, row, separator, start);
      if (end - start == bare_size) [[unlikely]] {
        end = std::fill_n(std::copy_n("\"\"", 2, start), bare_size, separator);
      }
      end[-1] = '\n';
    }
    out.set_end(end);
  });
}

}  // namespace hiveless
