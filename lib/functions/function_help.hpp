// Every function and aggregate of the language, for the manual.
#pragma once

#include <string_view>
#include <vector>

namespace hiveless {

struct FunctionHelp {
  std::string_view family;     // such as "Text" or "Aggregates"
  std::string_view names;      // separated by spaces, the usual one first
  std::string_view signature;  // such as "substr(text, start[, length])"
  std::string_view help;       // one sentence
};

// By family, in the manual's order.
std::vector<FunctionHelp> list_function_help();

}  // namespace hiveless
