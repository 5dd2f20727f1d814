#include "parallel/resource_limits.hpp"

#include <doctest/doctest.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace hiveless {
namespace {

// A temporary directory that stands for /sys/fs/cgroup.
class ControlGroupFixture {
 public:
  ControlGroupFixture() { REQUIRE(mkdtemp(root_.data()) != nullptr); }
  ~ControlGroupFixture() { std::filesystem::remove_all(root_); }

  void write_setting(const std::string& relative_path, std::string_view value) const {
    const std::filesystem::path path = root_ + "/" + relative_path;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << value << '\n';
  }

  ControlGroups load_groups(std::string_view membership) const { return {membership, root_}; }

 private:
  std::string root_ = std::filesystem::temp_directory_path() / "hiveless-cgroup-XXXXXX";
};

TEST_CASE_FIXTURE(ControlGroupFixture, "version 1 limits are the minimum over the group and its ancestors") {
  write_setting("memory/memory.limit_in_bytes", "9223372036854771712");
  write_setting("memory/a/memory.limit_in_bytes", "1000");
  write_setting("memory/a/b/memory.limit_in_bytes", "2000");
  write_setting("memory/other/memory.limit_in_bytes", "10");
  write_setting("cpu/c/cpu.cfs_quota_us", "250000");
  write_setting("cpu/c/cpu.cfs_period_us", "100000");
  write_setting("cpu/c/d/cpu.cfs_quota_us", "-1");
  const ControlGroups groups = load_groups("4:memory:/a/b\n3:cpu,cpuacct:/c/d\n2:cpuset:/other\n0::/\n");
  CHECK(groups.read_memory_limit_bytes() == 1000);
  CHECK(groups.read_core_limit() == 3);
}

TEST_CASE_FIXTURE(ControlGroupFixture, "a container's own group may be the root of the mount") {
  write_setting("memory/memory.limit_in_bytes", "3000");
  write_setting("memory/job/memory.limit_in_bytes", "2000");
  CHECK(load_groups("4:memory:/docker/id\n").read_memory_limit_bytes() == 3000);
  CHECK(load_groups("4:memory:/docker/id/job\n").read_memory_limit_bytes() == 2000);
}

TEST_CASE_FIXTURE(ControlGroupFixture, "version 2 limits are the minimum over the group and its ancestors") {
  write_setting("a/memory.max", "5000");
  write_setting("a/b/memory.max", "max");
  write_setting("a/cpu.max", "max 100000");
  write_setting("a/b/cpu.max", "50000 100000");
  CHECK(load_groups("0::/a/b\n").read_memory_limit_bytes() == 5000);
  CHECK(load_groups("0::/a/b\n").read_core_limit() == 1);
  CHECK(load_groups("0::/a\n").read_core_limit() == SIZE_MAX);
  CHECK(load_groups("").read_memory_limit_bytes() == SIZE_MAX);
}

}  // namespace
}  // namespace hiveless
