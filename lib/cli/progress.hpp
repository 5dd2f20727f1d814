// The progress line on a terminal, and the summary of --stats.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "parallel/query_context.hpp"

namespace hiveless {

class Progress {
 public:
  Progress(std::string tool, const QueryContext& context);
  ~Progress() { stop(); }

  // Clears the line.
  void stop();

  std::string summary() const;

 private:
  void display_until_stopped();

  std::string tool_;
  const QueryContext& context_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
  std::condition_variable stop_requested_;
  bool stopped_ = false;
  std::thread display_thread_;
};

}  // namespace hiveless
