#include "common/machine_time_zone.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <climits>

namespace hiveless {

std::string get_machine_time_zone_name() {
  std::string name;
  if (const char* variable = std::getenv("TZ")) {  // NOLINT(concurrency-mt-unsafe)
    name = variable + (variable[0] == ':' ? 1 : 0);
  } else {
    name.resize_and_overwrite(PATH_MAX, [](char* path, size_t size) {
      return std::max<ssize_t>(::readlink("/etc/localtime", path, size), 0);
    });
    // A copied file has no name; the library then consults /etc/timezone.
    if (name.empty() && ::access("/etc/localtime", F_OK) == 0) name = std::chrono::current_zone()->name();
  }
  constexpr std::string_view kDirectory = "zoneinfo/";
  if (const size_t at = name.rfind(kDirectory); at != std::string::npos) name.erase(0, at + kDirectory.size());
  return name.empty() ? "UTC" : name;
}

}  // namespace hiveless
