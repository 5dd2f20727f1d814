#include "catalog/warehouse/writer_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <thread>

#include "common/error.hpp"
#include "io/directory.hpp"

namespace hiveless {
namespace {

// FNV-1a, because processes of different releases must agree.
off_t compute_lock_offset(std::string_view name) {
  uint64_t hash = 0xCBF29CE484222325;
  for (const char c : name) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return static_cast<off_t>(hash >> 2);
}

}  // namespace

File acquire_writer_locks(const std::string& lock_path, const std::map<std::string, WriterLockMode>& names,
                          const std::function<void()>& check_cancelled) {
  make_directory(std::string(parent_path(lock_path)));
  const int descriptor = open(lock_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
  if (descriptor < 0) throw_system_error("write", lock_path);
  File file(descriptor, lock_path);

  // All processes lock in the order of the names, which rules out deadlock. Polling keeps the wait cancellable.
  constexpr std::chrono::milliseconds kMaxPollInterval{16};
  for (const auto& [name, mode] : names) {
    struct flock request{};
    request.l_type = mode == WriterLockMode::shared ? F_RDLCK : F_WRLCK;
    request.l_start = compute_lock_offset(name);
    request.l_len = 1;
    for (std::chrono::milliseconds interval{1}; fcntl(descriptor, F_OFD_SETLK, &request) != 0;
         interval = std::min(2 * interval, kMaxPollInterval)) {
      if (errno != EAGAIN && errno != EACCES && errno != EINTR) throw_system_error("lock", lock_path);
      if (check_cancelled) check_cancelled();
      std::this_thread::sleep_for(interval);
    }
  }
  return file;
}

}  // namespace hiveless
