#include "catalog/partition_name.hpp"

#include <array>

#include "common/percent_encoding.hpp"
#include "vector/null_marker.hpp"

namespace hiveless {
namespace {

constexpr std::array<bool, 256> kEscapedInPaths = [] {
  std::array<bool, 256> escaped{};
  for (size_t c = 0; c < ' '; ++c) escaped[c] = true;
  for (const char c : std::string_view("\"#%'*/:=?\\{[]^\x7F")) escaped[static_cast<unsigned char>(c)] = true;
  return escaped;
}();

}  // namespace

void append_escaped_path_name(std::string& path, std::string_view text) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (kEscapedInPaths[byte]) {
      path += {'%', kDigits[byte >> 4], kDigits[byte & 15]};
    } else {
      path += c;
    }
  }
}

void append_partition_name(std::string& path, std::string_view key, std::string_view cell) {
  append_escaped_path_name(path, key);
  path += '=';
  append_escaped_path_name(path, cell.empty() || is_null_marker(cell) ? kDefaultPartition : cell);
}

std::optional<PartitionName> parse_partition_name(std::string_view name) {
  const size_t equals = name.find('=');
  if (equals == 0 || equals == std::string_view::npos) return {};
  const std::string_view value = name.substr(equals + 1);
  return PartitionName{decode_percent_escapes(name.substr(0, equals)),
                       value == kDefaultPartition ? std::string(kNullMarker) : decode_percent_escapes(value)};
}

}  // namespace hiveless
