#include "connectors/mysql/vector_text.hpp"

#include <array>
#include <bit>
#include <charconv>
#include <ranges>

#include "common/bytes.hpp"
#include "connectors/mysql/big_decimal.hpp"

namespace hiveless::mysql {

static_assert(std::endian::native == std::endian::little);

std::string format_vector(std::string_view bytes) {
  std::string text = "[";
  std::array<char, 32> digits{};
  for (size_t offset = 0; offset + sizeof(float) <= bytes.size(); offset += sizeof(float)) {
    if (offset > 0) text += ',';
    text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), load<float>(bytes.data() + offset)).ptr);
  }
  return text + ']';
}

std::expected<std::string, std::string_view> parse_vector(std::string_view text) {
  constexpr std::string_view kNotVector = "is not a vector such as [1,2.5]";
  if (text.size() < 3 || !text.starts_with('[') || !text.ends_with(']')) return std::unexpected(kNotVector);
  std::string bytes;
  for (const auto item : std::views::split(text.substr(1, text.size() - 2), ',')) {
    std::string_view element = trim_text(std::string_view(item));
    const std::optional<BigDecimal> number = BigDecimal::parse(element);
    if (!number) return std::unexpected(kNotVector);
    if (!number->round_trips_as<float>()) return std::unexpected("would lose digits");
    if (element.starts_with('+')) element.remove_prefix(1);
    float value = 0;
    std::from_chars(element.begin(), element.end(), value);
    bytes.append_range(std::bit_cast<std::array<char, sizeof value>>(value));
  }
  return bytes;
}

}  // namespace hiveless::mysql
