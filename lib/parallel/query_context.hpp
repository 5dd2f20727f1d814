// The resource limits, counters and side outputs of one query.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace hiveless {

struct QueryContext {
  size_t thread_count = 1;
  size_t memory_limit_bytes = size_t{1} << 30;  // above this, keyed work spills to disk
  size_t chunk_bytes = size_t{250} << 10;       // input per batch; with its index it should fit the L2 cache

  std::atomic<uint64_t> bytes_expected = 0;  // of the files opened or listed so far
  std::atomic<uint64_t> bytes_read = 0;
  std::atomic<uint64_t> rows_in = 0;
  std::atomic<uint64_t> rows_out = 0;

  std::atomic<bool> writing_to_terminal = false;

  // For standard error when the tool ends. Add from the main thread or in a commit callback.
  std::vector<std::string> warnings;

  // A side output must not replace any of these files.
  std::vector<std::string> input_paths;
  std::string output_path;
  int64_t pipeline_start_time_ns = INT64_MAX;  // see io/shared_output.hpp

  // Side outputs, such as rejected rows, that are committed when the query succeeds or its output is closed.
  std::vector<std::function<void()>> on_success;
  // Call before the main output is committed, as that may replace the only other copy of their rows.
  void commit_side_outputs();
};

}  // namespace hiveless
