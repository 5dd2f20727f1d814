// CREATE and DROP.
#include "common/format.hpp"
#include "parser/grammar.hpp"

namespace hiveless::grammar {
namespace {

// Reads the clauses of Spark and of storage handlers, so that --schema can name what it cannot read.
bool read_foreign_clause(Parser& parser, ast::CreateTable& table) {
  if (parser.accept_all({"stored", "by"})) {
    const Token handler = parser.advance();
    table.file_format = {.name = handler.kind == TokenKind::string ? decode_string_literal(handler)
                                                                   : std::string(handler.source)};
  } else if (parser.accept("using")) {
    table.file_format = {.name = "Spark's " + parser.read_name("a format").name};
  } else if (parser.accept_all({"with", "serdeproperties"})) {
    table.properties.append_range(read_properties(parser));
  } else if (parser.accept("options")) {
    parser.skip_parentheses();
    table.unsupported_clause = "OPTIONS";
  } else {
    return false;
  }
  return true;
}

// Clauses may come in any order. Returns false if none follows.
bool read_table_clause(Parser& parser, ast::CreateTable& table) {
  const bool is_schema_script = parser.get_dialect() == SqlDialect::schema_script;
  if (is_schema_script && read_foreign_clause(parser, table)) return true;
  if (parser.is_at({"stored", "by"})) parser.throw_unsupported("STORED BY, which names a storage handler,");
  if (parser.is_at({"partitioned", "by", "spec"})) parser.throw_unsupported("Iceberg's PARTITIONED BY SPEC");
  if (parser.peek().is("comment")) {
    table.comment = read_string_clause(parser, "comment");
  } else if (parser.accept("partitioned")) {
    parser.expect("by");
    table.partition_columns = read_column_definitions(parser, table.checks);
  } else if (parser.peek().is("clustered")) {
    table.bucketing = read_bucketing(parser);
  } else if (parser.peek().is("skewed")) {
    if (read_skew(parser) && is_schema_script) table.unsupported_clause = "STORED AS DIRECTORIES";
  } else if (parser.peek().is("row")) {
    table.row_format = read_row_format(parser);
  } else if (parser.accept("stored")) {
    parser.expect("as");
    table.file_format = read_file_format(parser);
  } else if (parser.peek().is("location")) {
    table.location = read_string_clause(parser, "location");
  } else if (parser.accept("tblproperties")) {
    table.properties.append_range(read_properties(parser));
  } else {
    return false;
  }
  return true;
}

// Reads what follows TABLE.
void read_create_table(Parser& parser, ast::CreateTable& table) {
  const bool is_schema_script = parser.get_dialect() == SqlDialect::schema_script;
  table.if_not_exists = accept_if_not_exists(parser);
  table.name = read_table_name(parser);
  if (parser.peek().is("(")) {
    table.columns = read_column_definitions(parser, table.checks);
  } else if (is_schema_script) {
    return;
  } else if (parser.accept("like")) {
    if (parser.peek().is("file") && parser.peek(2).kind == TokenKind::string) parser.throw_unsupported("LIKE FILE");
    table.like = read_table_name(parser);
  }
  while (read_table_clause(parser, table)) continue;
  require_column_types(parser, table.columns);
  if (is_schema_script && parser.peek().is_any_of({"as", "create"})) return;
  if (!table.like && parser.accept("as")) {
    table.query = read_query(parser);
  } else if (!parser.is_at_end()) {
    parser.throw_expected("a clause of CREATE TABLE or ';'");
  }
}

ast::CreateView read_create_view(Parser& parser, bool or_replace) {
  ast::CreateView view{.or_replace = or_replace, .if_not_exists = accept_if_not_exists(parser)};
  view.name = read_table_name(parser);
  if (parser.peek().is("(")) {
    view.columns = parser.read_parenthesized_list([&] {
      const ast::Identifier name = parser.read_name("a column name");
      return ast::ColumnDefinition{
          .name = name.name, .comment = read_string_clause(parser, "comment"), .source = name.source};
    });
  }
  view.comment = read_string_clause(parser, "comment");
  // The partition columns of a view are its last columns, and they change no query result.
  if (parser.accept_all({"partitioned", "on"})) read_column_names(parser);
  if (parser.accept("tblproperties")) view.properties = read_properties(parser);
  parser.expect("as");
  view.query = read_query(parser);
  return view;
}

ast::CreateDatabase read_create_database(Parser& parser) {
  ast::CreateDatabase database{.if_not_exists = accept_if_not_exists(parser)};
  database.name = parser.read_lower_case_name("a database name");
  database.comment = read_string_clause(parser, "comment");
  database.location = read_string_clause(parser, "location");
  if (parser.peek().is("managedlocation")) parser.throw_unsupported("MANAGEDLOCATION", "use LOCATION");
  if (parser.accept_all({"with", "dbproperties"})) database.properties = read_properties(parser);
  return database;
}

ast::CreateMacro read_create_macro(Parser& parser) {
  ast::CreateMacro macro{parser.read_lower_case_name("a macro name")};
  if (!parser.accept_all({"(", ")"})) macro.parameters = read_typed_columns(parser);
  macro.body = parser.read_expression();
  return macro;
}

}  // namespace

void reject_unsupported_object(const Parser& parser) {
  const Token& token = parser.peek();
  if (token.is("function")) parser.throw_unsupported("a Java UDF", "use CREATE TEMPORARY MACRO or TRANSFORM");
  if (token.is("materialized")) parser.throw_unsupported("a materialized view", "use CREATE TABLE AS or a view");
  if (token.is_any_of({"role", "roles", "grant", "principals"})) parser.throw_unsupported("authorization by roles");
  if (token.is_any_of({"transactional", "transactions", "compactions", "locks"})) {
    parser.throw_unsupported("Hive's ACID transaction layer");
  }
  if (token.is_any_of({"index", "indexes", "connector", "connectors", "remote", "catalog", "catalogs", "scheduled",
                       "resource", "pool", "trigger", "branch", "tag"})) {
    parser.throw_unsupported(format_text("the object type {}", quote_for_message(token.source)));
  }
}

void read_create(Parser& parser, ast::Statement& statement) {
  const bool or_replace = parser.accept_all({"or", "replace"});
  const bool is_temporary = parser.accept("temporary");
  if (parser.get_dialect() == SqlDialect::schema_script) parser.accept("transactional");
  reject_unsupported_object(parser);
  const bool is_external = !parser.accept("managed") && parser.accept("external");
  if (parser.peek().is("table") || is_external) {
    if (or_replace && parser.get_dialect() != SqlDialect::schema_script) parser.throw_expected("VIEW");
    parser.expect("table");
    ast::CreateTable& table = statement.node.emplace<ast::CreateTable>();
    table.is_external = is_external;
    table.is_temporary = is_temporary;
    read_create_table(parser, table);
  } else if (is_temporary) {
    if (!parser.accept("macro")) parser.throw_expected("TABLE or MACRO");
    statement.node = read_create_macro(parser);
  } else if (parser.accept("view")) {
    statement.node = read_create_view(parser, or_replace);
  } else if (!or_replace && parser.accept_any({"database", "schema"})) {
    statement.node = read_create_database(parser);
  } else {
    parser.throw_expected("TABLE, VIEW, DATABASE or TEMPORARY MACRO");
  }
}

void read_drop(Parser& parser, ast::Statement& statement) {
  const bool is_temporary = parser.accept("temporary");
  reject_unsupported_object(parser);
  if (is_temporary) {
    parser.expect("macro");
    const bool if_exists = accept_if_exists(parser);
    statement.node = ast::DropMacro{parser.read_lower_case_name("a macro name"), if_exists};
  } else if (parser.accept_any({"database", "schema"})) {
    ast::DropDatabase drop{.if_exists = accept_if_exists(parser)};
    drop.name = parser.read_lower_case_name("a database name");
    drop.cascade = !parser.accept("restrict") && parser.accept("cascade");
    statement.node = std::move(drop);
  } else if (parser.peek().is_any_of({"table", "view"})) {
    ast::DropTable drop{.is_view = parser.advance().is("view"), .if_exists = accept_if_exists(parser)};
    drop.name = read_table_name(parser);
    drop.purge = parser.accept("purge");
    statement.node = std::move(drop);
  } else {
    parser.throw_expected("TABLE, VIEW, DATABASE or TEMPORARY MACRO");
  }
}

}  // namespace hiveless::grammar
