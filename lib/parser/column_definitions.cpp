// Column definitions, types and constraints.
#include "common/format.hpp"
#include "common/limits.hpp"
#include "parser/grammar.hpp"
#include "types/text.hpp"

namespace hiveless::grammar {
namespace {

// Copies the tokens between the angle brackets of a nested type, without field comments.
void append_type_arguments(Parser& parser, std::string& type) {
  size_t depth = 0;
  bool follows_word = false;
  do {
    if (parser.is_at_end()) parser.throw_expected("'>'");
    if (parser.peek().is("comment") && parser.peek(1).kind == TokenKind::string) {
      parser.advance();
      parser.read_string("a comment");
    }
    if (parser.peek().is("<") && ++depth > kMaxNesting) {
      parser.throw_error(parser.peek().source, format_text("types may nest at most {} deep", kMaxNesting));
    }
    if (parser.peek().is(">")) --depth;
    const Token token = parser.advance();
    if (follows_word && token.kind == TokenKind::word) type += ' ';
    type += to_lower_case(token.source);
    follows_word = token.kind == TokenKind::word;
  } while (depth > 0);
}

// Reads the options of a constraint, and returns whether it is enforced.
bool read_constraint_options(Parser& parser) {
  bool is_enforced = true;
  while (true) {
    if (parser.accept("disable") || parser.accept_all({"not", "enforced"})) {
      is_enforced = false;
    } else if (!parser.accept_any({"enable", "enforced", "validate", "novalidate", "rely", "norely"})) {
      return is_enforced;
    }
  }
}

void read_check(Parser& parser, std::vector<AstNode>& checks) {
  parser.expect("(");
  AstNode condition = parser.read_expression();
  parser.expect(")");
  if (read_constraint_options(parser)) checks.push_back(std::move(condition));
}

// Reads what follows REFERENCES.
void read_referenced_table(Parser& parser) {
  read_table_name(parser);
  read_column_names(parser);
}

// Returns false if no constraint follows.
bool read_column_constraint(Parser& parser, ast::ColumnDefinition& column, std::vector<AstNode>& checks) {
  if (parser.accept("constraint")) parser.read_name("a constraint name");
  if (parser.accept_all({"not", "null"})) {
    column.not_null = read_constraint_options(parser);
  } else if (parser.accept("default")) {
    AstNode value = parser.read_unary_expression();
    if (read_constraint_options(parser)) column.default_value = std::move(value);
  } else if (parser.accept("check")) {
    read_check(parser, checks);
  } else if (parser.accept("references")) {
    read_referenced_table(parser);
    read_constraint_options(parser);
  } else if (parser.accept_all({"primary", "key"}) || parser.accept_any({"unique", "null"})) {
    read_constraint_options(parser);
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::string read_type(Parser& parser) {
  if (parser.peek().kind != TokenKind::word) parser.throw_expected("a type");
  std::string type = to_lower_case(parser.advance().source);
  if (type == "double") parser.accept("precision");
  if (type == "timestamp" && parser.accept_all({"with", "local", "time", "zone"})) type += " with local time zone";
  if (parser.peek().is("<")) {
    append_type_arguments(parser, type);
  } else if (parser.peek().is("(")) {
    const auto sizes = parser.read_parenthesized_list([&] { return std::to_string(parser.read_count("a size")); });
    type += format_text("({})", join_strings(sizes, ","));
  }
  return type;
}

ast::ColumnDefinition read_column_definition(Parser& parser, std::vector<AstNode>& checks) {
  const char* start = parser.get_start();
  ast::ColumnDefinition column{.name = parser.read_name("a column name").name};
  if (!parser.peek().is_any_of({",", ")", "comment"})) column.type = read_type(parser);
  column.source = parser.get_range(start);
  while (read_column_constraint(parser, column, checks)) continue;
  column.comment = read_string_clause(parser, "comment");
  return column;
}

bool is_at_table_constraint(const Parser& parser) {
  return (parser.peek().is("constraint") && parser.peek(2).is_any_of({"primary", "foreign", "unique", "check"})) ||
         (parser.peek().is_any_of({"primary", "foreign"}) && parser.peek(1).is("key")) ||
         (parser.peek().is_any_of({"unique", "check"}) && parser.peek(1).is("("));
}

void read_table_constraint(Parser& parser, std::vector<AstNode>& checks) {
  if (parser.accept("constraint")) parser.read_name("a constraint name");
  if (parser.accept("check")) return read_check(parser, checks);
  if (!parser.advance().is("unique")) parser.expect("key");
  read_column_names(parser);
  if (parser.accept("references")) read_referenced_table(parser);
  read_constraint_options(parser);
}

std::vector<ast::ColumnDefinition> read_column_definitions(Parser& parser, std::vector<AstNode>& checks) {
  std::vector<ast::ColumnDefinition> columns;
  parser.expect("(");
  do {
    if (is_at_table_constraint(parser)) {
      read_table_constraint(parser, checks);
    } else if (columns.size() == kMaxColumns) {
      parser.throw_error(parser.peek().source, format_text("a table may have at most {} columns", kMaxColumns));
    } else {
      columns.push_back(read_column_definition(parser, checks));
    }
  } while (parser.accept(","));
  if (!parser.accept(")")) parser.throw_expected("',' or ')' after a column");
  return columns;
}

std::vector<ast::ColumnDefinition> read_typed_columns(Parser& parser) {
  std::vector<AstNode> checks;
  std::vector<ast::ColumnDefinition> columns = read_column_definitions(parser, checks);
  if (!checks.empty()) parser.throw_error(checks[0].source, "a CHECK constraint is not supported in this statement");
  require_column_types(parser, columns);
  return columns;
}

void require_column_types(const Parser& parser, const std::vector<ast::ColumnDefinition>& columns) {
  for (const ast::ColumnDefinition& column : columns) {
    if (!column.type.empty()) continue;
    parser.throw_error(column.source, format_text("the column {} has no type", quote_for_message(column.name)));
  }
}

}  // namespace hiveless::grammar
