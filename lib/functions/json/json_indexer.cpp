// Every loop stops at `end`, but may first step up to 36 bytes past it, into the padding. A document is then invalid,
// because its root's closing bracket must lie before `end`.
#include "functions/json/json_indexer.hpp"

#include "common/limits.hpp"
#include "common/search.hpp"
#include "types/digits.hpp"
#include "types/json_syntax.hpp"

namespace hiveless {
namespace {

constexpr uint32_t kJsonWindowBytes = 32;

// Bit i of the result is set if at[i] is a quote or a backslash, for kJsonWindowBytes bytes.
[[gnu::always_inline]] inline uint32_t match_quotes_and_backslashes(const char* at) {
  return compute_match_mask('"', '\\', at) | compute_match_mask('"', '\\', at + 16) << 16;
}

// The same, but only the lowest set bit is reliable. This has less latency for short keys and values.
[[gnu::always_inline]] inline uint32_t match_first_quote_or_backslash(const char* at) {
  const uint32_t mask = compute_match_mask('"', '\\', at);
  return mask != 0 ? mask : compute_match_mask('"', '\\', at + 16) << 16;
}

[[gnu::always_inline]] inline const char* skip_json_whitespace(const char* at, const char* end) {
  if (static_cast<unsigned char>(*at) > ' ') [[likely]] {
    return at;
  }
  while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')) ++at;
  return at;
}

// Skips adjacent escapes. Returns `end` for an invalid \u escape.
[[gnu::noinline]] const char* skip_json_escapes(const char* at, const char* end) {
  while (at < end && *at == '\\') {
    const size_t size = at[1] == 'u' ? read_json_escape({at, end}).size : 2;
    if (size == 0) return end;
    at += size;
  }
  return at;
}

// `at` points into a string. The result is at least `end` if the string is invalid.
[[gnu::always_inline]] inline const char* find_closing_quote(const char* at, const char* end) {
  while (at < end) {
    const uint32_t mask = match_quotes_and_backslashes(at);
    if (mask == 0) {
      at += kJsonWindowBytes;
      continue;
    }
    at += std::countr_zero(mask);
    if (*at == '"') [[likely]] {
      return at;
    }
    at = skip_json_escapes(at, end);
  }
  return end;
}

// Skips one or more digits, eight at a time. Returns `end` if there is none.
[[gnu::always_inline]] inline const char* skip_required_digits(const char* start, const char* end) {
  for (const char* at = start; at < end; at += 8) {
    const uint64_t values = load<uint64_t>(at) ^ kZeroCharacters;
    const uint64_t non_digits = ((values + 0x76 * kEachByte) | values) & kHighBits;
    if (non_digits == 0) continue;
    at += std::countr_zero(non_digits) / 8;
    return at == start ? end : at;
  }
  return end;
}

// Skips a number, true, false or null. The result is at least `end` for other text.
[[gnu::always_inline]] inline const char* skip_json_literal(const char* at, const char* end) {
  if (*at > '9') {
    if (std::memcmp(at, "true", 4) == 0 || std::memcmp(at, "null", 4) == 0) return at + 4;
    return std::memcmp(at, "false", 5) == 0 ? at + 5 : end;
  }
  if (*at == '-') ++at;
  if (*at == '0' && is_digit(at[1])) return end;
  at = skip_required_digits(at, end);
  if (*at == '.') at = skip_required_digits(at + 1, end);
  if ((*at | 0x20) == 'e') at = skip_required_digits(at + (at[1] == '+' || at[1] == '-' ? 2 : 1), end);
  return at;
}

// Whether the text at `at` is `size` bytes without a quote or a backslash, and then a quote and a colon.
//
// `size` is that of the key at the same index in the previous document. Checking that prediction takes only a branch,
// so the processor can continue without waiting for the position of the closing quote.
[[gnu::always_inline]] inline bool has_key_size(const char* at, uint32_t size) {
  return size < kJsonWindowBytes && match_first_quote_or_backslash(at) << (kJsonWindowBytes - 1 - size) == 1U << 31 &&
         std::memcmp(at + size, "\":", 2) == 0;
}

// Reads the most common members, `"key":"text",` without spaces or escapes, in a loop that fits the registers. Advances
// `index`, but leaves one entry unused. Returns the start of the next member.
[[gnu::always_inline]] inline const char* read_plain_members(const char* at, std::string_view text, uint32_t container,
                                                             std::span<JsonEntry> entries, uint32_t& index) {
  if (*at != '"') return at;
  for (; index + 1 < entries.size(); ++index) {
    JsonEntry& entry = entries[index];
    if (!has_key_size(at + 1, entry.key_size)) break;
    const char* value = at + entry.key_size + 3;
    if (value >= text.end() || *value != '"') break;
    const char* closing_quote = value + 1 + std::countr_zero(match_first_quote_or_backslash(value + 1) | 1U << 31);
    if (closing_quote + 2 >= text.end() || (load<uint32_t>(closing_quote) & 0xFFFFFF) != load<uint32_t>("\",\"")) break;
    entry.key_offset = static_cast<uint32_t>(at + 1 - text.data());
    entry.value_offset = static_cast<uint32_t>(value - text.data());
    entry.parent = container;
    at = closing_quote + 2;
  }
  return at;
}

// Reads `"key":` and returns its end, or `end` for other text.
[[gnu::always_inline]] inline const char* read_json_key(const char* at, const char* end, JsonEntry& entry) {
  if (*at++ != '"') return end;
  if (has_key_size(at, entry.key_size)) [[likely]] {
    return at + entry.key_size + 2;
  }
  const std::string_view key(at, find_closing_quote(at, end));
  if (key.end() >= end) return end;
  entry.key_size = static_cast<uint32_t>(key.size()) | (has_json_escape(key) ? JsonEntry::kEscapedKeyFlag : 0);
  at = skip_json_whitespace(key.end() + 1, end);
  return *at == ':' ? at + 1 : end;
}

}  // namespace

std::span<const JsonEntry> JsonIndexer::build_index(std::string_view text) {
  const char* const start = text.data();
  const char* const end = start + text.size();
  const char* at = skip_json_whitespace(start, end);
  if (*at != '{' && *at != '[') return {};
  std::span<JsonEntry> entries = entries_;
  uint32_t container = 0;
  size_t depth = 0;
  char closer = ']';
  for (uint32_t index = 0; at < end; ++index) {
    if (index == entries.size()) [[unlikely]] {
      entries_.resize(2 * entries.size() + 64);
      entries = entries_;
    }
    if (closer == '}') at = read_plain_members(at, {start, end}, container, entries, index);
    JsonEntry& entry = entries[index];
    if (closer == '}') {
      entry.key_offset = static_cast<uint32_t>(at + 1 - start);
      at = skip_json_whitespace(read_json_key(at, end, entry), end);
    }
    entry.value_offset = static_cast<uint32_t>(at - start);
    entry.parent = container;
    if (*at == '"') {
      at = find_closing_quote(at + 1, end) + 1;
    } else if (*at == '{' || *at == '[') {
      if (++depth > kMaxNesting) return {};
      container = index;
      closer = *at == '{' ? '}' : ']';
      at = skip_json_whitespace(at + 1, end);
      if (*at != closer) continue;
    } else {
      at = skip_json_literal(at, end);
    }
    for (at = skip_json_whitespace(at, end); *at != ','; at = skip_json_whitespace(at + 1, end)) {
      if (at >= end || *at != closer) return {};
      if (--depth == 0) return entries.first(index + 1);
      container = entries[container].parent;
      closer = start[entries[container].value_offset] == '{' ? '}' : ']';
    }
    at = skip_json_whitespace(at + 1, end);
  }
  return {};
}

std::string_view get_json_scalar(std::string_view text) {
  const char* end = text.data() + text.size();
  return {text.data(),
          text[0] == '"' ? find_closing_quote(text.data() + 1, end) + 1 : skip_json_literal(text.data(), end)};
}

}  // namespace hiveless
