// SHOW and DESCRIBE.
#include "parser/grammar.hpp"
#include "types/text.hpp"

namespace hiveless::grammar {
namespace {

// Reads [LIKE] pattern, if present.
std::optional<std::string> read_name_pattern(Parser& parser) {
  if (!parser.accept("like") && parser.is_at_end()) return std::nullopt;
  if (parser.peek().is("where")) parser.throw_unsupported("WHERE in this form of SHOW");
  return parser.is_at_name() ? parser.read_name("a pattern").name : parser.read_string("a pattern");
}

void read_database_clause(Parser& parser, ast::TableName& table) {
  if (!parser.accept_any({"in", "from"})) return;
  const ast::Identifier database = parser.read_lower_case_name("a database name");
  table.database = database.name;
  if (table.source.empty()) table.source = database.source;
}

void read_show_partitions(Parser& parser, ast::Show& show) {
  show.table = read_table_name(parser);
  show.partition = read_partition_spec(parser);
  if (parser.accept("where")) {
    do {
      show.partition.push_back(read_partition_value(parser, true));
      if (!show.partition.back().value) parser.throw_expected("a comparison with a constant");
    } while (parser.accept("and"));
  }
  show.order_by = read_order_by(parser);
  for (const OrderItem& item : show.order_by) {
    if (item.syntax.construct != AstKind::column) parser.throw_error(item.syntax.source, "expected a partition column");
  }
  if (parser.accept("limit")) show.limit = parser.read_count("a row count");
}

ast::DescribeFunction read_describe_function(Parser& parser) {
  const bool extended = parser.accept("extended");
  if (parser.is_at_end()) parser.throw_expected("a function name");
  if (parser.is_at_name()) return {parser.read_lower_case_name("a function name"), extended};
  const Token token = parser.advance();
  const std::string name = token.kind == TokenKind::string ? decode_string_literal(token) : std::string(token.source);
  return {{to_lower_case(name), token.source}, extended};
}

}  // namespace

ast::Show read_show(Parser& parser) {
  using enum ast::Show::Kind;
  reject_unsupported_object(parser);
  ast::Show show{.sorted = parser.accept("sorted")};
  if (parser.accept("columns")) {
    show.kind = columns;
    if (!parser.accept_any({"in", "from"})) parser.throw_expected("IN or FROM");
    show.table = read_table_name(parser);
    read_database_clause(parser, show.table);
    show.pattern = read_name_pattern(parser);
  } else if (parser.peek().is_any_of({"databases", "schemas", "functions"})) {
    show.kind = parser.advance().is("functions") ? functions : databases;
    show.pattern = read_name_pattern(parser);
  } else if (parser.peek().is_any_of({"tables", "views"})) {
    show.kind = parser.advance().is("tables") ? tables : views;
    read_database_clause(parser, show.table);
    show.pattern = read_name_pattern(parser);
  } else if (parser.accept("partitions")) {
    show.kind = partitions;
    read_show_partitions(parser, show);
  } else if (parser.accept("tblproperties")) {
    show.kind = properties;
    show.table = read_table_name(parser);
    if (parser.accept("(")) {
      show.pattern = parser.read_string("a property name");
      parser.expect(")");
    }
  } else if (parser.accept_all({"create", "table"})) {
    show.kind = create_table;
    show.table = read_table_name(parser);
  } else if (parser.accept_all({"create", "database"}) || parser.accept_all({"create", "schema"})) {
    show.kind = create_database;
    const ast::Identifier database = parser.read_lower_case_name("a database name");
    show.table = {.database = database.name, .source = database.source};
  } else if (parser.is_at({"table", "extended"})) {
    parser.throw_unsupported("SHOW TABLE EXTENDED", "use DESCRIBE FORMATTED");
  } else {
    parser.throw_expected("DATABASES, TABLES, VIEWS, COLUMNS, PARTITIONS, TBLPROPERTIES, CREATE TABLE or FUNCTIONS");
  }
  return show;
}

void read_describe(Parser& parser, ast::Statement& statement) {
  if (parser.accept("function")) {
    statement.node = read_describe_function(parser);
    return;
  }
  if (parser.accept_any({"database", "schema"})) {
    const bool extended = parser.accept("extended");
    statement.node = ast::DescribeDatabase{parser.read_lower_case_name("a database name"), extended};
    return;
  }
  ast::DescribeTable& describe = statement.node.emplace<ast::DescribeTable>();
  if (parser.accept("extended")) {
    describe.detail = ast::DescribeDetail::extended;
  } else if (parser.accept("formatted")) {
    describe.detail = ast::DescribeDetail::formatted;
  }
  describe.table = read_table_name(parser);
  describe.partition = read_partition_spec(parser);
  if (parser.is_at_name()) describe.column = parser.read_name("a column name");
  if (describe.partition.empty()) describe.partition = read_partition_spec(parser);
}

}  // namespace hiveless::grammar
