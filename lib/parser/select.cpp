// SELECT, TRANSFORM and VALUES.
#include "common/format.hpp"
#include "common/limits.hpp"
#include "parser/grammar.hpp"

namespace hiveless::grammar {
namespace {

ast::SelectItem read_select_item(Parser& parser) {
  ast::SelectItem item{parser.read_expression_or_star()};
  if (item.expression.construct == AstKind::star) return item;
  if (parser.is_at({"as", "("})) {
    parser.advance();
    item.aliases = read_column_names(parser);
  } else if (std::optional<ast::Identifier> alias = parser.read_alias()) {
    item.aliases.push_back(std::move(*alias));
  }
  return item;
}

ast::ColumnDefinition read_transform_column(Parser& parser) {
  const ast::Identifier name = parser.read_name("a column name");
  ast::ColumnDefinition column{.name = name.name, .source = name.source};
  if (parser.peek().is_any_of({"string", "varchar", "char", "boolean", "tinyint", "smallint", "int", "integer",
                               "bigint", "float", "real", "double", "decimal", "numeric", "date", "timestamp",
                               "binary"}) ||
      parser.peek(1).is("<")) {
    column.type = read_type(parser);
  }
  return column;
}

// Reads what follows the input expressions of TRANSFORM, MAP or REDUCE.
ast::Transform read_transform(Parser& parser, const char* start) {
  ast::Transform transform;
  transform.input_format = read_row_format(parser);
  if (parser.peek().is("recordwriter")) parser.throw_unsupported("RECORDWRITER, which names a Java class,");
  parser.expect("using");
  transform.command = parser.read_string("a command");
  if (parser.accept("as")) {
    const auto read_column = [&] { return read_transform_column(parser); };
    transform.output_columns =
        parser.peek().is("(") ? parser.read_parenthesized_list(read_column) : parser.read_list(read_column);
  }
  transform.output_format = read_row_format(parser);
  if (parser.peek().is("recordreader")) parser.throw_unsupported("RECORDREADER, which names a Java class,");
  transform.source = parser.get_range(start);
  return transform;
}

void read_select_list(Parser& parser, ast::Select& select) {
  const char* start = parser.get_start();
  const auto read_input = [&] { return ast::SelectItem{parser.read_expression_or_star()}; };
  if (parser.accept_any({"map", "reduce"})) {
    select.items = parser.read_list(read_input);
    select.transform = read_transform(parser, start);
    return;
  }
  parser.expect("select");
  if (parser.is_at({"transform", "("})) {
    parser.advance();
    select.items = parser.read_parenthesized_list(read_input);
    select.transform = read_transform(parser, start);
    return;
  }
  select.distinct = !parser.accept("all") && parser.accept("distinct");
  select.items = parser.read_list([&] { return read_select_item(parser); });
}

void check_column_count(const Parser& parser, size_t column_count, const char* start) {
  if (column_count <= kMaxColumns) return;
  parser.throw_error(parser.get_range(start), format_text("a query may have at most {} columns", kMaxColumns));
}

}  // namespace

WindowDefinitions read_select(Parser& parser, ast::Select& select, std::shared_ptr<const ast::TableReference> from) {
  const char* start = parser.get_start();
  read_select_list(parser, select);
  check_column_count(parser, select.items.size(), start);
  if (from) {
    select.from = std::move(from);
    read_lateral_views(parser, select.from);
  } else if (parser.accept("from")) {
    select.from = read_table_references(parser);
  }
  if (parser.accept("where")) select.where = parser.read_expression();
  if (parser.accept("group")) {
    parser.expect("by");
    select.group_by = read_group_by(parser);
  }
  if (parser.accept("having")) select.having = parser.read_expression();
  WindowDefinitions windows = read_window_clause(parser);
  if (parser.accept("qualify")) select.qualify = parser.read_expression();
  return windows;
}

ast::Values read_values(Parser& parser) {
  parser.expect("values");
  ast::Values values;
  do {
    const char* start = parser.get_start();
    const bool is_first_row = values.rows.empty();
    std::vector<AstNode>& row = values.rows.emplace_back();
    row.reserve(values.column_names.size());
    parser.expect("(");
    do {
      row.push_back(parser.read_expression());
      if (!is_first_row) continue;
      const std::optional<ast::Identifier> alias = parser.read_alias();
      values.column_names.push_back(alias ? alias->name : format_text("col{}", row.size()));
    } while (parser.accept(","));
    if (!parser.accept(")")) parser.throw_expected("',' or ')'");
    check_column_count(parser, row.size(), start);
    if (row.size() != values.column_names.size()) {
      parser.throw_error(parser.get_range(start), format_text("this row has {} values, but the first row has {}",
                                                              row.size(), values.column_names.size()));
    }
  } while (parser.accept(","));
  return values;
}

}  // namespace hiveless::grammar
