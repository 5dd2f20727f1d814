#include "parallel/resource_limits.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <ranges>

namespace hiveless {
namespace {

// Returns an empty string if the file cannot be read.
std::string read_kernel_file(const std::string& path) {
  std::array<char, 8192> text;  // NOLINT(cppcoreguidelines-pro-type-member-init): filled by read()
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  const ssize_t size = read(descriptor, text.data(), text.size());
  close(descriptor);
  return {text.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

// Returns SIZE_MAX for `max`, `-1` and empty text.
size_t parse_limit(const std::string& text) {
  const int64_t limit = std::strtoll(text.c_str(), nullptr, 10);
  return limit > 0 ? limit : SIZE_MAX;
}

size_t convert_quota_to_cores(size_t quota, size_t period) {
  return quota == SIZE_MAX || period == SIZE_MAX ? SIZE_MAX : (quota + period - 1) / period;
}

size_t get_soft_limit(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur : SIZE_MAX;
}

size_t get_virtual_memory_limit() { return std::min(get_soft_limit(RLIMIT_AS), get_soft_limit(RLIMIT_DATA)); }

const ControlGroups& get_process_control_groups() {
  static const ControlGroups groups(read_kernel_file("/proc/self/cgroup"), "/sys/fs/cgroup");
  return groups;
}

}  // namespace

ControlGroups::ControlGroups(std::string_view membership, std::string mount_directory)
    : membership_(membership), mount_directory_(std::move(mount_directory)) {}

size_t ControlGroups::find_min_limit(std::string_view controller, size_t (*read_limit)(const std::string&)) const {
  const std::string list_item = "," + std::string(controller) + ",";
  const std::string root = controller.empty() ? mount_directory_ : mount_directory_ + "/" + std::string(controller);
  std::string group;
  // Each line is `ID:CONTROLLER,CONTROLLER:GROUP`.
  for (const auto range : std::views::split(membership_, '\n')) {
    const std::string_view line(range);
    const size_t list_start = line.find(':') + 1;
    const size_t list_end = line.find(':', list_start);
    if (list_end == std::string_view::npos) continue;
    if (("," + std::string(line.substr(list_start, list_end - list_start)) + ",").contains(list_item)) {
      group = line.substr(list_end + 1);
    }
  }
  if (!group.starts_with('/')) return SIZE_MAX;
  // A container without a cgroup namespace mounts its own group as the root, so a prefix of `group` is not visible.
  while (group.size() > 1 && access((root + group).c_str(), F_OK) != 0) group.erase(0, group.find('/', 1));
  size_t limit = read_limit(root);
  for (; group.size() > 1; group.resize(group.rfind('/'))) limit = std::min(limit, read_limit(root + group));
  return limit;
}

size_t ControlGroups::read_memory_limit_bytes() const {
  const auto read_version_1 = [](const std::string& directory) {
    return parse_limit(read_kernel_file(directory + "/memory.limit_in_bytes"));
  };
  const auto read_version_2 = [](const std::string& directory) {
    return parse_limit(read_kernel_file(directory + "/memory.max"));
  };
  return std::min(find_min_limit("memory", read_version_1), find_min_limit("", read_version_2));
}

size_t ControlGroups::read_core_limit() const {
  const auto read_version_1 = [](const std::string& directory) {
    const size_t quota = parse_limit(read_kernel_file(directory + "/cpu.cfs_quota_us"));
    if (quota == SIZE_MAX) return quota;
    return convert_quota_to_cores(quota, parse_limit(read_kernel_file(directory + "/cpu.cfs_period_us")));
  };
  const auto read_version_2 = [](const std::string& directory) {
    const std::string text = read_kernel_file(directory + "/cpu.max");  // `QUOTA PERIOD`
    return convert_quota_to_cores(parse_limit(text), parse_limit(text.substr(text.find(' ') + 1)));
  };
  return std::min(find_min_limit("cpu", read_version_1), find_min_limit("", read_version_2));
}

size_t get_available_cores() {
  // A thread maps a stack of 8 MB and its buffers. All threads together may use about a quarter of the limit.
  constexpr size_t kVirtualBytesPerThread = size_t{64} << 20;
  cpu_set_t affinity;
  const size_t core_count =
      sched_getaffinity(0, sizeof affinity, &affinity) == 0 ? CPU_COUNT(&affinity) : sysconf(_SC_NPROCESSORS_ONLN);
  return std::min({core_count, get_process_control_groups().read_core_limit(),
                   std::max<size_t>(get_virtual_memory_limit() / kVirtualBytesPerThread, 1)});
}

size_t get_physical_memory_limit() {
  const auto machine_bytes = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::min(machine_bytes, get_process_control_groups().read_memory_limit_bytes());
}

size_t get_available_memory() { return std::min(get_physical_memory_limit(), get_virtual_memory_limit()); }

void limit_malloc_arenas() {
  if (get_soft_limit(RLIMIT_AS) != SIZE_MAX) mallopt(M_ARENA_MAX, 1);
}

}  // namespace hiveless
