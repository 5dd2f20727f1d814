#include "vector/batch.hpp"

#include "vector/source_batch.hpp"

namespace hiveless {

bool Batch::lenient() const { return source_->get_error_policy() == ErrorPolicy::lenient; }

bool Batch::may_have_invalid_utf8() const { return lenient() || has_admitted_invalid_utf8(); }

void Batch::report_error(uint32_t row, const RowError& error) { source_->record_error(get_source_row(row), error); }

void Batch::defer(uint32_t row, std::function<void(const SourceLocation&)> step) {
  source_->deferred().push_back({get_source_row(row), std::move(step)});
}

void Batch::throw_if_row_errors() {
  if (source_->has_pending_errors()) throw PendingRowErrors();
}

void Batch::commit_rows() {
  throw_if_row_errors();
  source_->disable_retry();
}

}  // namespace hiveless
