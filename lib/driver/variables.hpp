// A session's configuration keys and substitution variables.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hiveless {

using VariableMap = std::map<std::string, std::string, std::less<>>;

// A key is a configuration key, or a name with one of Hive's prefixes: hivevar:, hiveconf:, system: or env:.
class Variables {
 public:
  // `settings` are those of --hiveconf, to which RESET returns. Throws UsageError as set_value does.
  Variables(const VariableMap& settings, const VariableMap& hive_variables);

  std::optional<std::string> find_value(std::string_view key) const;
  // Whether the configuration key is `true`, by assignment or by default.
  bool is_enabled(std::string_view key) const;
  // Returns `key=value` for all that have been assigned, sorted by key.
  std::vector<std::string> list_assignments() const;

  // Throws UsageError for an invalid value, or one that would change results in a way that is not supported.
  void set_value(std::string_view key, std::string value);
  // Resets the given configuration keys, or all of them if `keys` is empty.
  void reset_settings(const std::vector<std::string>& keys);

  // Replaces each `${...}` in `text` recursively. As in Hive, a reference to an undefined variable is left unchanged.
  std::string substitute_references(std::string text) const;

 private:
  // Returns the text after one pass of substitution, or nothing if it has no reference to a defined variable.
  std::optional<std::string> substitute_once(std::string_view text) const;

  VariableMap values_;  // configuration keys are stored without the prefix hiveconf:
  VariableMap initial_values_;
};

}  // namespace hiveless
