#include "vector/row_error.hpp"

#include <atomic>
#include "common/format.hpp"

namespace hiveless {
namespace {

std::atomic<bool> is_invalid_utf8_admitted = false;

}  // namespace

void admit_invalid_utf8() { is_invalid_utf8_admitted = true; }

bool has_admitted_invalid_utf8() { return is_invalid_utf8_admitted; }

std::string describe_row_error(const RowError& error) {
  if (error.column.empty()) return std::string(error.problem);
  return format_text("column {}: {} {}", quote_for_message(error.column), quote_for_message(error.value),
                     error.problem);
}

}  // namespace hiveless
