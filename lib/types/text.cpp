#include "types/text.hpp"

#include <utf8proc.h>

#include <numeric>

#include "common/error.hpp"

#include "common/utf8.hpp"

namespace hiveless {
namespace {

std::vector<std::string_view> split_characters(std::string_view text) {
  std::vector<std::string_view> characters;
  for (; !text.empty(); text.remove_prefix(characters.back().size())) characters.push_back(first_character(text));
  return characters;
}

// Counts insertions, deletions, substitutions and transpositions.
size_t edit_distance(const std::vector<std::string_view>& a, const std::vector<std::string_view>& b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  std::vector<size_t> two_above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

char change_ascii_case(char c, LetterCase letter_case) {
  const char first = letter_case == LetterCase::lower ? 'A' : 'a';
  return static_cast<unsigned char>(c - first) < 26 ? static_cast<char>(c ^ 0x20) : c;
}

}  // namespace

char* change_case(char* to, std::string_view text, LetterCase letter_case) {
  for (size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at]);
    // Continuation bytes and the three-byte characters from U+3000 to U+9FFF, Chinese among them, have no case.
    const bool may_have_case = lead >= 0xC2 && (lead < 0xE3 || lead > 0xE9);
    auto [code, size] = may_have_case ? decode_character(text.substr(at)) : Character{-1, 1};
    if (code < 0) {
      *to++ = change_ascii_case(text[at++], letter_case);
      continue;
    }
    at += size;
    if (letter_case == LetterCase::upper && code == U'ß') {
      to = std::fill_n(to, 2, 'S');
    } else {
      code = letter_case == LetterCase::lower ? utf8proc_tolower(code) : utf8proc_toupper(code);
      to += utf8proc_encode_char(code, reinterpret_cast<utf8proc_uint8_t*>(to));
    }
  }
  return to;
}

std::string to_lower_case(std::string_view text) {
  std::string result(2 * text.size(), '\0');
  result.resize(change_case(result.data(), text, LetterCase::lower) - result.data());
  return result;
}

bool is_word(std::string_view text, std::string_view lower_word) {
  return std::equal(text.begin(), text.end(), lower_word.begin(), lower_word.end(),
                    [](char c, char lower) { return change_ascii_case(c, LetterCase::lower) == lower; });
}

bool has_full_width_digit(std::string_view text) {
  for (size_t at = 0; at + 2 < text.size(); ++at) {
    if (text[at] == '\xEF' && text[at + 1] == '\xBC' && static_cast<unsigned char>(text[at + 2] - 0x90) < 10)
      return true;
  }
  return false;
}

std::string find_nearest_names(std::string_view name, const std::vector<std::string_view>& names) {
  constexpr size_t kLongestCompared = 100;
  constexpr size_t kMaxShown = 3;
  const std::string expected = to_lower_case(name.substr(0, kLongestCompared));
  const auto wanted_characters = split_characters(expected);
  const size_t tolerance = (wanted_characters.size() + 2) / 3;
  std::vector<std::pair<size_t, size_t>> near;  // distance, then position
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string candidate = to_lower_case(names[i].substr(0, kLongestCompared));
    const size_t distance = edit_distance(wanted_characters, split_characters(candidate));
    const bool is_part = expected.size() > 2 && candidate.find(expected) != std::string::npos;
    if ((distance <= tolerance && distance < wanted_characters.size()) || is_part) near.emplace_back(distance, i);
  }
  std::sort(near.begin(), near.end());
  near.resize(std::min(near.size(), kMaxShown));
  std::string result;
  for (const auto& entry : near) result += (result.empty() ? "" : " or ") + quote_for_message(names[entry.second]);
  return result;
}

}  // namespace hiveless
