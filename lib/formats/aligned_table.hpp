// Lines up the columns of --to table, for people to read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/output_file.hpp"
#include "memory/buffer.hpp"

namespace hiveless {

// The first rows set the widths, so that memory stays flat; a wider cell further down pushes its row's others aside.
class AlignedTable {
 public:
  explicit AlignedTable(OutputFile& file) : file_(file) {}

  // Takes whole lines of visible text with tabs between the cells, the header first.
  void write(std::string_view lines);
  void finish();

 private:
  struct Layout {
    size_t width = 0;
    bool numeric = true;
  };

  void measure(std::string_view line);
  void write_aligned(std::string_view lines);

  OutputFile& file_;
  std::vector<Layout> columns_;
  Buffer aligned_;
  Buffer measured_;
  size_t measured_lines_ = 0;
  bool measuring_ = true;
};

}  // namespace hiveless
