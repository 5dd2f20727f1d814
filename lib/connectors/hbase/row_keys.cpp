#include "connectors/hbase/row_keys.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "common/utf8.hpp"

namespace hiveless::hbase {
namespace {

constexpr size_t kMaxStoredKeyBytes = 32767;
constexpr size_t kMaxUrlKeyBytes = 1000;

// Encodes the Unicode scalar value with this index. The indices skip the surrogates.
std::string encode_scalar_value(int32_t index) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const utf8proc_ssize_t size = utf8proc_encode_char(index < 0xD800 ? index : index + 0x800, bytes.data());
  return {bytes.begin(), bytes.begin() + size};
}

}  // namespace

std::string get_prefix_end(std::string_view prefix) {
  std::string end(prefix.substr(0, prefix.find_last_not_of('\xFF') + 1));
  if (!end.empty()) ++end.back();
  return end;
}

std::string get_next_key(std::string_view key) {
  return key.size() < kMaxStoredKeyBytes ? std::string(key) + '\0' : get_prefix_end(key);
}

std::string round_down_to_url_key(std::string_view key) {
  size_t size = 0;
  while (size < std::min(key.size(), kMaxUrlKeyBytes)) {
    const Character character = decode_character(key.substr(size));
    if (character.code < 0) break;
    size += character.size;
  }
  return std::string(key.substr(0, size));
}

std::string round_up_to_url_key(std::string_view key) {
  std::string prefix = round_down_to_url_key(key);
  const std::string_view suffix = key.substr(prefix.size());
  if (suffix.empty()) return prefix;
  constexpr auto kIndices = std::views::iota(0, 0x110000 - 0x800);
  const auto above =
      std::ranges::partition_point(kIndices, [&](int32_t index) { return encode_scalar_value(index) <= suffix; });
  if (above != kIndices.end()) return prefix + encode_scalar_value(*above);
  // No character sorts above the suffix, so an earlier one is incremented.
  return prefix.empty() ? prefix : round_up_to_url_key(get_prefix_end(prefix));
}

}  // namespace hiveless::hbase
