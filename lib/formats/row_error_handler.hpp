// Applies the error policy to a batch's row errors: abort, count (--lenient), or write to the reject file.
#pragma once

#include <array>
#include <memory>

#include "formats/input_options.hpp"
#include "formats/row_source.hpp"
#include "parallel/query_context.hpp"

namespace hiveless {

// Indexed by RowErrorKind, for the kinds that --lenient ignores.
using IgnoredErrorCounts = std::array<size_t, static_cast<size_t>(RowErrorKind::unreadable)>;

// The results of a batch that are handled at commit time, when its line numbers are known.
struct BatchOutcome {
  struct Event {
    uint32_t row = 0;
    uint64_t preceding_line_count = 0;
    std::function<void(const SourceLocation&)> step{};  // if empty, the event is a row error
    std::string reason{};
    std::string text{};
    bool is_rejected = false;  // otherwise the error aborts the query
  };
  std::vector<Event> events;  // in input order
  size_t rows = 0;
  IgnoredErrorCounts ignored_error_counts{};
};

// The message for a row that aborts the query, with the options that would handle it.
std::string describe_with_advice(const SourceBatch::FailedRow& failed);

// Calls `consume`, and retries without the rejected rows while it reports new ones. Any other row error stops the run.
BatchOutcome run_with_retry(const BatchConsumer& consume, SourceBatch& batch, Task& task);

class RowErrorHandler {
 public:
  RowErrorHandler(const ReadOptions& options, QueryContext& context);

  ErrorPolicy policy() const { return policy_; }

  // Call from the task's commit callback, with the location of the batch's first line. Throws if a row aborts the
  // query.
  void handle_row_errors(const BatchOutcome& outcome, const SourceLocation& start);
  void add_filler_rows(size_t count) { filler_row_count_ += count; }

  void add_warnings() const;

 private:
  QueryContext& context_;
  ErrorPolicy policy_;
  std::string rejects_path_;
  std::shared_ptr<class RejectFile> rejects_;
  size_t rejected_row_count_ = 0;
  size_t filler_row_count_ = 0;
  IgnoredErrorCounts ignored_error_counts_{};
};

}  // namespace hiveless
