// The paths of Hive's get_json_object, such as `$.user.tags[0]`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hiveless {

struct JsonStep {
  enum class Kind : uint8_t { key, index, every_element };
  Kind kind;
  std::string key{};
  size_t index = 0;
  bool operator==(const JsonStep&) const = default;
};

struct JsonColumn {
  std::string name;
  std::vector<JsonStep> path;
};

// Reads `$.PATH [as NAME], ...`. Steps are `.key`, `['any key']`, `[n]` and `[*]`. Throws UsageError.
std::vector<JsonColumn> parse_json_columns(std::string_view list);

}  // namespace hiveless
