#include "cli/passwords.hpp"

#include <algorithm>

namespace hiveless {

std::string redact_passwords(std::string_view message) {
  constexpr std::string_view kMask = "***";
  constexpr std::string_view kParameter = "password=";
  std::string text(message);
  const auto find_word_end = [&](size_t from) { return std::min(text.find_first_of(" \n", from), text.size()); };

  for (size_t offset = 0; (offset = text.find("://", offset)) != std::string::npos; ++offset) {
    const size_t colon = text.find_first_of(":/", offset + 3);
    const size_t end = text.rfind('@', find_word_end(offset));
    if (end != std::string::npos && colon < end && text[colon] == ':') text.replace(colon + 1, end - colon - 1, kMask);
  }
  for (size_t offset = 0; (offset = text.find(kParameter, offset)) != std::string::npos;) {
    offset += kParameter.size();
    text.replace(offset, std::min(text.find('&', offset), find_word_end(offset)) - offset, kMask);
  }
  return text;
}

}  // namespace hiveless
