// Reconciles Java's character sets, which Hive tables name, with those of iconv.
#pragma once

#include <string>

namespace hiveless {

// Returns iconv's name for an iconv or Java name, such as ISO8859_1. Throws UsageError for an unknown one.
std::string find_iconv_name(const std::string& encoding);

// Whether iconv decodes the bytes of `\` and `~` as a currency sign and an overline, where Java and all current
// software keep the ASCII characters. That is so for Shift_JIS and Johab.
bool has_national_variants(const std::string& iconv_name);

}  // namespace hiveless
