#include "io/encoding_names.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>

#include "common/error.hpp"
#include "common/format.hpp"

namespace hiveless {
namespace {

bool is_iconv_name(const std::string& name) {
  iconv_t converter = iconv_open("UTF-8", name.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) return false;
  iconv_close(converter);
  return true;
}

// In upper case, with `-` for `_`, and without Java's prefix `x-`.
std::string normalize_encoding_name(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return c == '_' ? '-' : std::toupper(c); });
  return name.starts_with("X-") ? name.substr(2) : name;
}

}  // namespace

std::string find_iconv_name(const std::string& encoding) {
  if (is_iconv_name(encoding)) return encoding;
  // Each entry replaces a prefix of the normalized name.
  constexpr auto kJavaPrefixes = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"", ""},
      {"8859-", "ISO-8859-"},
      {"ISO8859-15-FDIS", "ISO-8859-15"},
      {"MS", "CP"},
      {"WINDOWS-", "CP"},
      {"MSWIN-", "CP"},
      {"IBM-", "IBM"},
      {"MACROMAN", "MACINTOSH"},
      {"SJIS-0213", "SHIFT_JISX0213"},
      {"UNICODELITTLEUNMARKED", "UTF-16LE"},
      {"UNICODEBIGUNMARKED", "UTF-16BE"},
      {"KSC5601", "EUC-KR"},
      {"KS-C-5601-1987", "EUC-KR"},
  });
  const std::string name = normalize_encoding_name(encoding);
  for (const auto& [prefix, replacement] : kJavaPrefixes) {
    if (!name.starts_with(prefix)) continue;
    std::string candidate = std::string(replacement) + name.substr(prefix.size());
    if (!candidate.empty() && is_iconv_name(candidate)) return candidate;
  }
  throw UsageError(format_text("unknown encoding {}; iconv -l lists the names", quote_for_message(encoding)));
}

bool has_national_variants(const std::string& iconv_name) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"SHIFT-JIS", "SJIS", "MS-KANJI", "CSSHIFTJIS", "SHIFT-JISX0213", "SHIFTJISX0213", "JOHAB", "CP1361"});
  return std::ranges::contains(kNames, normalize_encoding_name(iconv_name));
}

}  // namespace hiveless
