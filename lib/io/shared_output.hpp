// Coordinates the processes of one pipeline that replace the same file, so that each keeps what the others wrote.
//
// A file belongs to the current pipeline if its modification time is after the pipeline's start; otherwise an earlier
// run left it. An upstream process may exit before a downstream one starts, so the start is not that of the process
// but the creation of its input pipe.
#pragma once

#include <cstdint>
#include <string>

#include "io/file.hpp"

namespace hiveless {

// Times are in nanoseconds since the epoch.
int64_t get_current_time();

// Returns the creation time of `input_path` if it is an anonymous pipe that has not been read, else the current time.
// The path `-` is standard input.
int64_t get_pipeline_start_time(const std::string& input_path);

// Waits until the clock of file timestamps has passed the start time of the pipeline's other processes. Call before
// writing rows that they must keep. `open_time_ns` is any time after this process first read its input.
void wait_for_pipeline_startup(int64_t open_time_ns);

// Holds an exclusive lock on the regular file at a path, which it creates if necessary.
class SharedOutputLock {
 public:
  explicit SharedOutputLock(std::string path);

  bool was_modified_after(int64_t time_ns) const;

  // Call after replacing the file. Sets its modification time from the local clock, as a file server's may differ.
  void update_modification_time() const;

 private:
  std::string path_;
  File file_;
};

}  // namespace hiveless
