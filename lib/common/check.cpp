#include "common/check.hpp"

#include <stdexcept>

#include "common/format.hpp"

namespace hiveless {

void throw_check_failure(std::string_view condition, std::source_location location) {
  throw std::logic_error(
      format_text("internal error: {}:{}: check failed: {}", location.file_name(), location.line(), condition));
}

}  // namespace hiveless
