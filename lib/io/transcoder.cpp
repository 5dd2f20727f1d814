#include "io/transcoder.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>

#include "common/format.hpp"
#include "io/encoding_names.hpp"

namespace hiveless {
namespace {

// Replaces the yen sign, won sign and overline in text[start, size) by the ASCII characters that have their bytes.
void replace_national_variants(Buffer& text, size_t start) {
  constexpr std::array<std::pair<std::string_view, char>, 3> kVariants{{{"¥", '\\'}, {"₩", '\\'}, {"‾", '~'}}};
  char* end = text.data() + start;
  for (std::string_view rest = text.view().substr(start); !rest.empty();) {
    const auto is_next = [&](const auto& variant) { return rest.starts_with(variant.first); };
    const auto* variant =
        rest[0] == '\xC2' || rest[0] == '\xE2' ? std::ranges::find_if(kVariants, is_next) : kVariants.end();
    *end++ = variant == kVariants.end() ? rest[0] : variant->second;
    rest.remove_prefix(variant == kVariants.end() ? 1 : variant->first.size());
  }
  text.set_end(end);
}

}  // namespace

Transcoder::Transcoder(const std::string& encoding) {
  const std::string iconv_name = find_iconv_name(encoding);
  converter_ = iconv_open("UTF-8", iconv_name.c_str());
  if (reinterpret_cast<intptr_t>(converter_) == -1) throw_system_error("decode", encoding);
  replaces_national_variants_ = has_national_variants(iconv_name);
  for (const char* name : {"gbk", "gb2312", "gb18030", "cp936"}) {
    if (strcasecmp(iconv_name.c_str(), name) == 0) pair_cache_.resize(size_t{1} << 16);
  }
}

Transcoder::~Transcoder() { iconv_close(converter_); }

size_t Transcoder::decode(std::string_view bytes, bool at_end, Buffer& text) {
  size_t consumed_bytes = 0;
  while (!pair_cache_.empty()) {
    consumed_bytes += decode_cached_pairs(bytes.substr(consumed_bytes), text);
    if (bytes.size() - consumed_bytes <= sizeof(uint64_t)) break;
    cache_pair(bytes.substr(consumed_bytes, 2));
    if (pair_cache_[load<uint16_t>(&bytes[consumed_bytes])] == 0)
      consumed_bytes += decode_with_iconv(bytes.substr(consumed_bytes, 4), false, text);
  }
  return consumed_bytes + decode_with_iconv(bytes.substr(consumed_bytes), at_end, text);
}

// Stops at an uncached pair, or eight bytes before the end.
size_t Transcoder::decode_cached_pairs(std::string_view bytes, Buffer& text) const {
  constexpr uint64_t kHighBits = 0x8080808080808080;
  char* out = text.reserve_tail(bytes.size() / 2 * 3 + 1);
  size_t at = 0;
  while (at + sizeof(uint64_t) < bytes.size()) {
    const auto word = load<uint64_t>(&bytes[at]);
    if ((word & 0x80) == 0) {
      const size_t ascii_count = std::countr_zero(word & kHighBits) / 8;
      store(out, word);
      out += ascii_count;
      at += ascii_count;
      continue;
    }
    const uint32_t character = pair_cache_[word & 0xFFFF];
    if (character == 0) break;
    store(out, character);
    out += character >> 24;
    at += 2;
  }
  text.set_end(out);
  return at;
}

void Transcoder::cache_pair(std::string_view pair) {
  std::array<char, 4> character{};
  char* in = const_cast<char*>(pair.data());
  char* out = character.data();
  size_t remaining_bytes = pair.size();
  size_t capacity = 3;
  if (iconv(converter_, &in, &remaining_bytes, &out, &capacity) == SIZE_MAX) return;
  character[3] = static_cast<char>(3 - capacity);
  pair_cache_[load<uint16_t>(pair.data())] = load<uint32_t>(character.data());
}

size_t Transcoder::decode_with_iconv(std::string_view bytes, bool at_end, Buffer& text) {
  char* in = const_cast<char*>(bytes.data());
  size_t remaining_bytes = bytes.size();
  const size_t start = text.size();
  while (remaining_bytes > 0) {
    size_t capacity = 2 * remaining_bytes + 16;
    char* out = text.reserve_tail(capacity);
    const int error_code = iconv(converter_, &in, &remaining_bytes, &out, &capacity) == SIZE_MAX ? errno : 0;
    text.set_end(out);
    if (error_code == EINVAL && !at_end) break;
    if (error_code == EINVAL || error_code == EILSEQ) {
      text.put('\xFF');
      ++in;
      --remaining_bytes;
    }
  }
  if (replaces_national_variants_) replace_national_variants(text, start);
  return bytes.size() - remaining_bytes;
}

}  // namespace hiveless
