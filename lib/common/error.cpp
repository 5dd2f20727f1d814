#include "common/error.hpp"

#include <cerrno>
#include <system_error>

#include "common/format.hpp"
#include "common/utf8.hpp"

namespace hiveless {
namespace {

std::string prefix_location(const SourceLocation& location, std::string_view message) {
  if (location.file.empty()) return std::string(message);
  if (location.line == 0) return format_text("{}: {}", location.file, message);
  return format_text("{}: line {}: {}", location.file, location.line, message);
}

}  // namespace

Error::Error(const SourceLocation& location, std::string_view message)
    : std::runtime_error(prefix_location(location, message)) {}

void throw_system_error(std::string_view action, std::string_view name) {
  const std::string cause = std::generic_category().message(errno);
  throw Error(format_text("cannot {} {}: {}", action, name, cause));
}

std::string escape_unprintable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code, length] = decode_character(text);
    const bool is_bidi_control = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    if (code < ' ' || code == 0x7F) {
      const size_t escape_index = std::string_view("\t\n\r").find(text[0]);
      result += escape_index != std::string_view::npos ? std::string{'\\', "tnr"[escape_index]}
                                                       : format_text("\\x{:02X}", static_cast<unsigned char>(text[0]));
    } else if ((code >= 0x80 && code < 0xA0) || is_bidi_control) {
      result += format_text("\\u{:04X}", code);
    } else {
      result += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
  return result;
}

std::string quote_for_message(std::string_view text) {
  constexpr size_t kMaxBytes = 120;
  size_t size = std::min(text.size(), kMaxBytes);
  const auto is_inside_character = [&] { return size < text.size() && (text[size] & 0xC0) == 0x80; };
  while (size < kMaxBytes + 3 && is_inside_character()) ++size;
  return format_text("'{}{}'", escape_unprintable(text.substr(0, size)), size < text.size() ? "..." : "");
}

}  // namespace hiveless
