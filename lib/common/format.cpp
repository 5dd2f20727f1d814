#include "common/format.hpp"

namespace hiveless {

std::string format_text_arguments(std::string_view pattern, std::format_args arguments) {
  return std::vformat(pattern, arguments);
}

}  // namespace hiveless
