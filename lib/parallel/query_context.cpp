#include "parallel/query_context.hpp"

#include <utility>

namespace hiveless {

void QueryContext::commit_side_outputs() {
  for (const auto& commit : std::exchange(on_success, {})) commit();
}

}  // namespace hiveless
