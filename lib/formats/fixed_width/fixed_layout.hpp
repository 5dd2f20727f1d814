// The layout file of fixed-width input.
#pragma once

#include <string>
#include <vector>

namespace hiveless {

struct FixedField {
  std::string name;
  size_t start;  // zero-based
  size_t width;
};

using FixedLayout = std::vector<FixedField>;

// Reads CSV rows of `name,start,width` with one-based starts and an optional header. A file that is not UTF-8 is
// decoded as `data_encoding`.
FixedLayout read_fixed_layout(const std::string& file, const std::string& data_encoding);

}  // namespace hiveless
