#include "io/shared_output.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ctime>

#include "common/error.hpp"
#include "io/file_status.hpp"

namespace hiveless {
namespace {

int64_t convert_to_nanoseconds(const timespec& time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

timespec read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time;
}

}  // namespace

int64_t get_current_time() { return convert_to_nanoseconds(read_clock(CLOCK_REALTIME)); }

int64_t get_pipeline_start_time(const std::string& input_path) {
  const char* path = input_path == "-" ? "/proc/self/fd/0" : input_path.c_str();
  struct statfs file_system{};
  struct stat status{};
  const bool is_anonymous_pipe =
      statfs(path, &file_system) == 0 && file_system.f_type == PIPEFS_MAGIC && stat(path, &status) == 0;
  return is_anonymous_pipe ? convert_to_nanoseconds(status.st_atim) : get_current_time();
}

void wait_for_pipeline_startup(int64_t open_time_ns) {
  // The pipes between later processes are created after this process has started.
  constexpr int64_t kPipelineStartupNanoseconds = 100'000'000;
  constexpr useconds_t kPollMicroseconds = 1000;
  struct stat output{};
  const bool has_downstream = fstat(STDOUT_FILENO, &output) == 0 && S_ISFIFO(output.st_mode);
  const int64_t deadline =
      std::min(open_time_ns, get_current_time()) + (has_downstream ? kPipelineStartupNanoseconds : 0);
  while (convert_to_nanoseconds(read_clock(CLOCK_REALTIME_COARSE)) <= deadline) usleep(kPollMicroseconds);
}

SharedOutputLock::SharedOutputLock(std::string path) : path_(std::move(path)) {
  // The previous holder of the lock replaces the file, so the lock may have been acquired on an unlinked inode.
  do {
    const int descriptor = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0) throw_system_error("write", escape_unprintable(path_));
    file_ = File(descriptor, escape_unprintable(path_));
    while (flock(descriptor, LOCK_EX) != 0 && errno == EINTR) {
    }
  } while (stat_regular_file(file_.descriptor()) &&
           !is_same_file(stat_regular_file(file_.descriptor()), stat_regular_file(path_)));
}

bool SharedOutputLock::was_modified_after(int64_t time_ns) const {
  struct stat status{};
  return fstat(file_.descriptor(), &status) == 0 && status.st_size > 0 &&
         convert_to_nanoseconds(status.st_mtim) > time_ns;
}

void SharedOutputLock::update_modification_time() const {
  const timespec now = read_clock(CLOCK_REALTIME_COARSE);
  utimensat(AT_FDCWD, path_.c_str(), std::array{now, now}.data(), 0);
}

}  // namespace hiveless
