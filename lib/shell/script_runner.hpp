// Runs the scripts that the command line of hiveless names.
#pragma once

#include <optional>

#include "driver/session.hpp"

namespace hiveless {

struct ScriptOptions {
  std::optional<std::string> text{};  // -e
  std::string path{};                 // -f
  std::vector<std::string> init_paths{};
  std::string database{};
  bool is_silent = false;
};

// Runs the initialization scripts, then the text, the file, standard input or the prompt. Throws FailureReported if a
// statement failed outside the prompt.
void run_scripts(const ScriptOptions& scripts, SessionOptions options, QueryContext& context);

// Hive's client also accepts its long options with one dash. Rewrites those elements of `arguments`.
void normalize_hive_options(std::span<char*> arguments);

// Adds `key=value` to `variables`. Throws UsageError.
void parse_assignment(const std::string& assignment, VariableMap& variables);

}  // namespace hiveless
