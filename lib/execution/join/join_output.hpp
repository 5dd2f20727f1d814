// Turns the entries of a probe into output rows: applies the residual predicate and the rules of the join's kind.
#pragma once

#include <atomic>

#include "execution/join/join_build.hpp"
#include "expression/expression_compiler.hpp"

namespace hiveless {

// Thread-safe after start().
class JoinOutput {
 public:
  JoinOutput(const JoinNode& join, const OperatorSetup& setup, const JoinBuild& build);

  // Call once the build side is complete.
  void start();

  // Entry i is row probe_rows[i] of `probe` with build_rows[i]. A probe row's entries may span several calls of a task.
  void emit_entries(Batch& probe, std::span<const uint32_t> probe_rows, StringSpan build_rows, Task& task);

  // After all probing: emits the build rows that the join's kind outputs without a probe row.
  void emit_build_rows();

 private:
  struct alignas(64) Worker {
    Arena scratch;
    std::vector<uint32_t> all_rows;  // 0, 1, 2 and so on
    bool has_match = false;          // among the entries so far of the current probe row
  };

  Selection select_output_rows(Batch& joined, StringSpan build_rows, std::span<uint8_t> is_match, Worker& worker) const;
  void mark_matched_build_rows(StringSpan indexed_rows, std::span<const uint8_t> is_match);

  const JoinNode& join_;
  const OperatorSetup setup_;
  const JoinBuild& build_;
  const JoinMode mode_;
  BoundColumns joined_columns_;  // the left input's, then the right's
  Schema joined_schema_;
  Schema output_schema_;
  std::vector<size_t> output_sources_;
  ExpressionCompiler compiler_;
  Nodes residual_;
  std::vector<Worker> workers_;
  std::vector<std::atomic<uint64_t>> matched_build_rows_;  // a bit per build row
};

}  // namespace hiveless
