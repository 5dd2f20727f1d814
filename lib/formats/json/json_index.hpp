// The token offsets of JSON text, from stage 1 of simdjson.
// Neither public simdjson API fits: the DOM reformats numbers and rejects those beyond 64 bits, and On-Demand does not
// validate skipped values.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/bytes.hpp"

namespace hiveless {

// Points to the offset of a bracket, colon, comma, string or literal. The following entry is the next token's.
using JsonToken = const uint32_t*;

// A lexical error, which the token sequence does not reveal.
struct JsonError {
  enum class Kind : uint8_t { unclosed_string, control_character, invalid_escape, unpaired_surrogate, invalid_utf8 };
  uint32_t offset;
  Kind kind;
};

class JsonIndex {
 public:
  JsonIndex();
  ~JsonIndex();

  // `text` must be padded. An error in one line does not affect other lines.
  void build(std::string_view text);

  // The token sequence ends with a sentinel at the text's size.
  JsonToken first() const { return first_; }
  // Sorted by offset.
  std::span<const JsonError> get_lexical_errors() const { return lexical_errors_; }

  std::string_view get_input_text() const { return text_; }
  char get_first_byte(JsonToken token) const { return text_[*token]; }

  // A token and the whitespace after it.
  std::string_view span(JsonToken token) const { return {text_.data() + token[0], token[1] - token[0]}; }

  // The tokens from `first` up to `end`.
  std::string_view text(JsonToken first, JsonToken end) const {
    std::string_view text(text_.data() + *first, *end - *first);
    while (text.size() > 1 && is_blank(text.back())) text.remove_suffix(1);
    return text;
  }
  std::string_view text(JsonToken token) const { return text(token, token + 1); }

  // Returns the bytes between a string's quotes, still escaped.
  std::string_view get_string_body(JsonToken token) const {
    const std::string_view quoted = text(token);
    return {quoted.data() + 1, quoted.size() < 2 ? 0 : quoted.size() - 2};
  }

  static bool is_blank(char c) { return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t'); }

 private:
  bool run_stage1(std::string_view text);
  void sanitize_line(std::string_view line);
  void validate_escapes();

  struct Stage1Parser;
  std::unique_ptr<Stage1Parser> stage1_;
  std::string_view text_;
  JsonToken first_ = nullptr;
  uint32_t end_token_ = 0;  // the sentinel of a text with no tokens
  std::vector<JsonError> lexical_errors_;
  std::string sanitized_text_;
};

}  // namespace hiveless
