// A cursor over the tokens of a text, with the primitives that every grammar rule uses.
#pragma once

#include <optional>
#include <vector>

#include "parser/lexer.hpp"
#include "parser/query_ast.hpp"

namespace hiveless {

enum class SqlDialect : uint8_t {
  tool_option,    // no reserved words or subqueries, and || between conditions means OR
  statement,      // Hive's grammar
  schema_script,  // as `statement`, but with undefined variables and Spark's clauses of CREATE TABLE
};

// Every method throws SourceError on a syntax error. `expected` describes the missing token in the message.
class TokenStream {
 public:
  TokenStream(std::string_view text, size_t offset, SqlDialect dialect);

  SqlDialect get_dialect() const { return dialect_; }
  std::string_view get_text() const { return text_; }

  const Token& peek() const { return next_; }
  // Returns the token `distance` tokens after the next one.
  Token peek(size_t distance) const;
  bool is_at(Keywords sequence) const;
  bool is_at_end() const { return next_.kind == TokenKind::end || next_.is(";"); }
  // The end offset of the last consumed token.
  size_t get_offset() const { return offset_; }
  // The start of the next token, and the range from such a start to the end of the last consumed token.
  const char* get_start() const { return next_.source.data(); }
  std::string_view get_range(const char* start) const;

  Token advance();
  void seek(size_t offset);
  // These consume the next tokens if they match.
  bool accept(std::string_view spelling);
  bool accept_all(Keywords sequence);
  bool accept_any(Keywords spellings);
  void expect(std::string_view spelling);
  void expect_all(Keywords sequence);

  // Whether the next token is a word or a quoted name.
  bool is_at_name() const { return next_.kind == TokenKind::word || next_.kind == TokenKind::quoted_name; }
  ast::Identifier read_name(std::string_view expected);
  ast::Identifier read_lower_case_name(std::string_view expected);
  // Adjacent strings are concatenated.
  std::string read_string(std::string_view expected);
  uint64_t read_count(std::string_view expected);
  void skip_parentheses();

  // Calls `read_item` for each item of a comma-separated list.
  template <typename ReadItem>
  auto read_list(ReadItem read_item) {
    std::vector<decltype(read_item())> items;
    do {
      items.push_back(read_item());
    } while (accept(","));
    return items;
  }

  template <typename ReadItem>
  auto read_parenthesized_list(ReadItem read_item) {
    expect("(");
    auto items = read_list(read_item);
    if (!accept(")")) throw_expected("',' or ')'");
    return items;
  }

  [[noreturn]] void throw_error(std::string_view range, std::string_view message) const;
  [[noreturn]] void throw_expected(std::string_view expected) const;
  // Rejects the feature that starts at the next token.
  [[noreturn]] void throw_unsupported(std::string_view feature, std::string_view advice = {}) const;

 private:
  std::string_view get_hint() const;

  std::string_view text_;
  SqlDialect dialect_;
  mutable Lexer lexer_;
  size_t offset_ = 0;
  Token next_;
};

}  // namespace hiveless
