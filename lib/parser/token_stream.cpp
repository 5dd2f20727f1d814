#include "parser/token_stream.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "common/format.hpp"
#include "types/schema.hpp"
#include "types/text.hpp"

namespace hiveless {

TokenStream::TokenStream(std::string_view text, size_t offset, SqlDialect dialect)
    : text_(text), dialect_(dialect), lexer_(text) {
  seek(offset);
}

void TokenStream::seek(size_t offset) {
  offset_ = offset;
  next_ = lexer_.scan_token(offset);
  if (next_.kind == TokenKind::unclosed_quote) throw_error(next_.source.substr(0, 1), "this quote is never closed");
}

Token TokenStream::peek(size_t distance) const {
  Token token = next_;
  for (; distance > 0; --distance) token = lexer_.scan_next_token(token);
  return token;
}

bool TokenStream::is_at(Keywords sequence) const {
  Token token = next_;
  for (const std::string_view spelling : sequence) {
    if (!token.is(spelling)) return false;
    token = lexer_.scan_next_token(token);
  }
  return true;
}

std::string_view TokenStream::get_range(const char* start) const {
  return {start, std::max(start, text_.data() + offset_)};
}

Token TokenStream::advance() {
  const Token token = next_;
  seek(token.source.end() - text_.begin());
  return token;
}

bool TokenStream::accept(std::string_view spelling) {
  if (!next_.is(spelling)) return false;
  advance();
  return true;
}

bool TokenStream::accept_all(Keywords sequence) {
  if (!is_at(sequence)) return false;
  expect_all(sequence);
  return true;
}

bool TokenStream::accept_any(Keywords spellings) {
  if (!next_.is_any_of(spellings)) return false;
  advance();
  return true;
}

void TokenStream::expect(std::string_view spelling) {
  if (!accept(spelling)) throw_expected(quote_for_message(spelling));
}

void TokenStream::expect_all(Keywords sequence) {
  for (const std::string_view spelling : sequence) expect(spelling);
}

ast::Identifier TokenStream::read_name(std::string_view expected) {
  if (!is_at_name()) throw_expected(expected);
  if (dialect_ == SqlDialect::statement && next_.kind == TokenKind::word && next_.source.contains("${")) {
    throw_error(next_.source, format_text("the variable in {} is not defined; define it with --hivevar or SET",
                                          quote_for_message(next_.source)));
  }
  const std::string_view source = advance().source;
  return {unquote_identifier(source), source};
}

ast::Identifier TokenStream::read_lower_case_name(std::string_view expected) {
  ast::Identifier identifier = read_name(expected);
  identifier.name = to_lower_case(identifier.name);
  return identifier;
}

std::string TokenStream::read_string(std::string_view expected) {
  if (next_.kind != TokenKind::string) throw_expected(format_text("{} in quotes", expected));
  std::string value;
  while (next_.kind == TokenKind::string) value += decode_string_literal(advance());
  return value;
}

uint64_t TokenStream::read_count(std::string_view expected) {
  uint64_t count = 0;
  const char* end = next_.source.data() + next_.source.size();
  const std::from_chars_result result = std::from_chars(next_.source.data(), end, count);
  if (result.ec != std::errc{} || result.ptr != end || count > INT64_MAX) throw_expected(expected);
  advance();
  return count;
}

void TokenStream::skip_parentheses() {
  expect("(");
  for (size_t depth = 1; depth > 0; advance()) {
    if (is_at_end()) throw_expected("')'");
    if (next_.is("(")) ++depth;
    if (next_.is(")")) --depth;
  }
}

void TokenStream::throw_error(std::string_view range, std::string_view message) const {
  throw_at(text_, range, message);
}

std::string_view TokenStream::get_hint() const {
  const bool is_tool_option = dialect_ == SqlDialect::tool_option;
  if (is_tool_option && lexer_.scan_token(0).is_any_of({"select", "where", "having"})) {
    return "; give the expression alone, without the keyword of its clause";
  }
  if (next_.kind != TokenKind::word) return "";
  if (next_.source.contains("${")) return "; the variable is not defined";
  if ((next_.source[0] & 0x80) != 0) return "; punctuation must be ASCII, and a name with spaces goes in `backquotes`";
  return is_tool_option ? "; a name with spaces goes in `backquotes`" : "";
}

void TokenStream::throw_expected(std::string_view expected) const {
  if (next_.kind != TokenKind::end) {
    throw_error(next_.source,
                format_text("expected {}, but found {}{}", expected, quote_for_message(next_.source), get_hint()));
  }
  const std::string_view subject = dialect_ == SqlDialect::tool_option ? "expression" : "statement";
  throw_error(text_.substr(offset_, 0), format_text("expected {}, but the {} ends{}", expected, subject, get_hint()));
}

void TokenStream::throw_unsupported(std::string_view feature, std::string_view advice) const {
  throw_error(next_.source, format_text("{} is not supported{}{}", feature, advice.empty() ? "" : "; ", advice));
}

}  // namespace hiveless
