#include "cli/progress.hpp"

#include <unistd.h>

#include "common/format.hpp"

namespace hiveless {

Progress::Progress(std::string tool, const QueryContext& context) : tool_(std::move(tool)), context_(context) {
  if (isatty(STDERR_FILENO) != 0) display_thread_ = std::thread([this] { display_until_stopped(); });
}

void Progress::stop() {
  if (!display_thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
  }
  stop_requested_.notify_one();
  display_thread_.join();
}

std::string Progress::summary() const {
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  return format_text("{} rows in, {} rows out, {:.3f} s", context_.rows_in.load(), context_.rows_out.load(),
                     elapsed.count());
}

// The cursor stays at the start of the line, so other output to the terminal overwrites it.
void Progress::display_until_stopped() {
  constexpr std::string_view kClearLine = "\r\x1B[K";
  bool is_displayed = false;
  std::unique_lock lock(mutex_);
  for (std::chrono::milliseconds interval(1000); !stop_requested_.wait_for(lock, interval, [&] { return stopped_; });
       interval = std::chrono::milliseconds(250)) {
    // Nothing is displayed by a background process, before the first row, or while rows go to the terminal.
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    if ((foreground > 0 && foreground != getpgrp()) || context_.rows_in == 0 || context_.writing_to_terminal) continue;
    const uint64_t read = context_.bytes_read;
    const uint64_t expected = context_.bytes_expected;
    const std::string total = expected >= read && expected > 0
                                  ? format_text(" of {} MB ({}%)", expected >> 20, 100 * read / expected)
                                  : " MB";
    std::fputs(format_text("{}{}: {} rows in, {} rows out, {}{}\r", kClearLine, tool_, context_.rows_in.load(),
                           context_.rows_out.load(), read >> 20, total)
                   .c_str(),
               stderr);
    is_displayed = true;
  }
  if (is_displayed && !context_.writing_to_terminal) std::fputs(format_text("{}", kClearLine).c_str(), stderr);
}

}  // namespace hiveless
