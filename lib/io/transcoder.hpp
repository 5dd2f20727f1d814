// Converts any iconv encoding to UTF-8.
#pragma once

#include <iconv.h>

#include <string>
#include <string_view>
#include <vector>

#include "memory/buffer.hpp"

namespace hiveless {

class Transcoder {
 public:
  // Throws UsageError for a name that neither iconv nor Java has.
  explicit Transcoder(const std::string& encoding);
  Transcoder(const Transcoder&) = delete;
  Transcoder& operator=(const Transcoder&) = delete;
  ~Transcoder();

  // Appends the decoded `bytes` to `text` and returns the number consumed, which excludes an incomplete last character
  // unless `at_end`. Each invalid byte becomes 0xFF.
  size_t decode(std::string_view bytes, bool at_end, Buffer& text);

 private:
  size_t decode_with_iconv(std::string_view bytes, bool at_end, Buffer& text);
  size_t decode_cached_pairs(std::string_view bytes, Buffer& text) const;
  void cache_pair(std::string_view pair);

  iconv_t converter_ = nullptr;
  bool replaces_national_variants_ = false;
  // For the GB encodings, where iconv would dominate the run time: maps each byte pair seen so far to its UTF-8 bytes
  // (up to three) and, in the high byte, their count.
  std::vector<uint32_t> pair_cache_;
};

}  // namespace hiveless
