// The CPU and memory limits of this process, from which the defaults of -j and --memory are derived.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hiveless {

// Reads the limits of a process's control groups, version 1 or 2. Each limit is the minimum over the group and its
// ancestors, or SIZE_MAX if none sets one.
class ControlGroups {
 public:
  // `membership` is the text of /proc/self/cgroup; `mount_directory` is normally /sys/fs/cgroup.
  ControlGroups(std::string_view membership, std::string mount_directory);

  size_t read_memory_limit_bytes() const;
  // The CPU quota divided by its period, rounded up.
  size_t read_core_limit() const;

 private:
  // Returns the minimum of `read_limit(directory)` over the hierarchy of `controller`, which is empty for version 2.
  size_t find_min_limit(std::string_view controller, size_t (*read_limit)(const std::string& directory)) const;

  std::string membership_;
  std::string mount_directory_;
};

// The number of threads that the CPU affinity, the control groups, RLIMIT_AS and RLIMIT_DATA allow; at least 1.
size_t get_available_cores();

// The minimum of the machine's memory and the control groups' limit, in bytes. The page cache counts against it.
size_t get_physical_memory_limit();

// The minimum of get_physical_memory_limit(), RLIMIT_AS and RLIMIT_DATA, in bytes.
size_t get_available_memory();

// Under RLIMIT_AS, restricts malloc to one arena, because each further arena reserves 64 MB of address space.
// Call before starting any thread.
void limit_malloc_arenas();

}  // namespace hiveless
