// The parser of fixed-width lines.
#pragma once

#include "formats/chunked_source.hpp"
#include "formats/fixed_width/fixed_layout.hpp"

namespace hiveless {

// The unit of a layout's starts and widths.
enum class FixedUnit : uint8_t {
  characters,
  bytes,    // of a file in UTF-8, GBK or Big5
  columns,  // display width, which is 2 for a Chinese character
};

OpenFormat make_fixed_width_format(FixedLayout layout, FixedUnit unit);

}  // namespace hiveless
