// String formatting for messages and generated text.
#pragma once

#include <format>
#include <string>
#include <string_view>

namespace hiveless {

std::string format_text_arguments(std::string_view pattern, std::format_args arguments);

// Equivalent to std::format, whose implementation takes seconds to compile in every unit that calls it directly.
template <typename... Arguments>
std::string format_text(std::format_string<Arguments...> pattern, Arguments&&... arguments) {
  return format_text_arguments(pattern.get(), std::make_format_args(arguments...));
}

// Concatenates a range of strings with `separator` between them.
template <typename Strings>
std::string join_strings(const Strings& strings, std::string_view separator) {
  std::string joined;
  std::string_view prefix;
  for (const auto& string : strings) {
    joined.append(prefix).append(string);
    prefix = separator;
  }
  return joined;
}

}  // namespace hiveless
