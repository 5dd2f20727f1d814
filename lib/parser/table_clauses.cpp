// The clauses that several statements about tables share.
#include <utility>

#include "parser/grammar.hpp"
#include "types/text.hpp"

namespace hiveless::grammar {
namespace {

std::string read_partition_constant(Parser& parser) {
  if (parser.peek().is_any_of({"date", "timestamp"}) && parser.peek(1).kind == TokenKind::string) parser.advance();
  if (parser.peek().kind == TokenKind::string) return parser.read_string("a value");
  if (parser.peek().is_any_of({"true", "false"})) return to_lower_case(parser.advance().source);
  if (parser.accept_any({"null", "__hive_default_partition__"})) return "__HIVE_DEFAULT_PARTITION__";
  if (parser.get_dialect() == SqlDialect::schema_script && parser.is_at_name()) return parser.read_name("a value").name;
  const std::string sign = parser.accept("-") ? "-" : "";
  if (parser.peek().kind != TokenKind::number) parser.throw_expected("a constant");
  const std::string_view number = parser.advance().source;
  return sign + std::string(number.substr(0, number.find_last_of("0123456789.") + 1));
}

}  // namespace

ast::TableName read_table_name(Parser& parser) {
  const char* start = parser.get_start();
  ast::TableName table{.name = parser.read_lower_case_name("a table name").name};
  while (parser.accept(".")) {
    if (!table.database.empty() && parser.get_dialect() != SqlDialect::schema_script) {
      parser.throw_unsupported("a table name of three parts");
    }
    table.database = std::exchange(table.name, parser.read_lower_case_name("a table name").name);
  }
  // SHOW CREATE TABLE of Hive 1 and 2 prints `database.table` as one quoted name.
  if (const size_t dot = table.name.find('.'); table.database.empty() && dot != std::string::npos && dot > 0) {
    table.database = table.name.substr(0, dot);
    table.name.erase(0, dot + 1);
  }
  table.source = parser.get_range(start);
  return table;
}

std::vector<ast::Identifier> read_column_names(Parser& parser) {
  return parser.read_parenthesized_list([&] { return parser.read_name("a column name"); });
}

bool accept_if_exists(Parser& parser) { return parser.accept_all({"if", "exists"}); }

bool accept_if_not_exists(Parser& parser) {
  if (!parser.accept("if")) return false;
  parser.expect_all({"not", "exists"});
  return true;
}

std::optional<std::string> read_string_clause(Parser& parser, std::string_view keyword) {
  if (!parser.accept(keyword)) return std::nullopt;
  return parser.read_string(keyword == "comment" ? "a comment" : "a path");
}

ast::Properties read_properties(Parser& parser) {
  ast::Properties properties;
  parser.expect("(");
  while (!parser.accept(")")) {
    std::string key = parser.read_string("a property name");
    parser.expect("=");
    const bool is_unquoted = parser.peek().kind == TokenKind::word || parser.peek().kind == TokenKind::number;
    properties.emplace_back(std::move(key),
                            is_unquoted ? std::string(parser.advance().source) : parser.read_string("a value"));
    if (!parser.peek().is(")")) parser.expect(",");
  }
  return properties;
}

ast::PartitionValue read_partition_value(Parser& parser, bool allow_comparison) {
  const char* start = parser.get_start();
  ast::PartitionValue item{.column = parser.read_lower_case_name("a partition column").name};
  if (parser.accept_any({"=", "=="})) {
    item.value = read_partition_constant(parser);
  } else if (allow_comparison && parser.peek().is_any_of({"!=", "<>", "<", "<=", ">", ">=", "like"})) {
    const Token symbol = parser.advance();
    item.comparison = symbol.is("<>") ? "!=" : to_lower_case(symbol.source);
    item.value = read_partition_constant(parser);
  }
  item.source = parser.get_range(start);
  return item;
}

ast::PartitionSpec read_partition_spec(Parser& parser, bool allow_comparison) {
  if (!parser.accept("partition")) return {};
  return parser.read_parenthesized_list([&] { return read_partition_value(parser, allow_comparison); });
}

ast::RowFormat read_serde(Parser& parser) {
  const char* start = parser.get_start();
  ast::RowFormat format{.serde = parser.read_string("the class of a SerDe")};
  format.source = parser.get_range(start);
  if (parser.accept_all({"with", "serdeproperties"})) format.properties = read_properties(parser);
  return format;
}

std::optional<ast::RowFormat> read_row_format(Parser& parser) {
  const char* start = parser.get_start();
  if (!parser.accept("row")) return std::nullopt;
  parser.expect("format");
  if (parser.accept("serde")) return read_serde(parser);
  parser.expect("delimited");
  ast::RowFormat format;
  const auto read_property = [&](const char* key, Keywords keywords) {
    if (!parser.is_at({*keywords.begin(), *std::next(keywords.begin())})) return false;
    parser.expect_all(keywords);
    format.properties.emplace_back(key, parser.read_string("a character"));
    return true;
  };
  while (read_property("field.delim", {"fields", "terminated", "by"}) ||
         read_property("escape.delim", {"escaped", "by"}) ||
         read_property("collection.delim", {"collection", "items", "terminated", "by"}) ||
         read_property("mapkey.delim", {"map", "keys", "terminated", "by"}) ||
         read_property("line.delim", {"lines", "terminated", "by"}) ||
         read_property("serialization.null.format", {"null", "defined", "as"})) {
  }
  format.source = parser.get_range(start);
  return format;
}

ast::FileFormat read_file_format(Parser& parser) {
  const char* start = parser.get_start();
  ast::FileFormat format;
  if (parser.accept("inputformat")) {
    format.input_format = parser.read_string("the class of an input format");
    if (parser.accept("outputformat")) format.output_format = parser.read_string("the class of an output format");
  } else {
    format.name = parser.read_lower_case_name("a file format").name;
  }
  format.source = parser.get_range(start);
  return format;
}

ast::Bucketing read_bucketing(Parser& parser) {
  parser.expect_all({"clustered", "by"});
  ast::Bucketing bucketing;
  for (ast::Identifier& column : read_column_names(parser)) bucketing.columns.push_back(std::move(column.name));
  if (parser.accept_all({"sorted", "by"})) {
    bucketing.sorted_by = parser.read_parenthesized_list([&] { return read_order_item(parser); });
  }
  parser.expect("into");
  if (parser.get_dialect() == SqlDialect::schema_script && parser.is_at_name()) {
    parser.advance();
  } else {
    bucketing.bucket_count = parser.read_count("a bucket count");
  }
  parser.expect("buckets");
  return bucketing;
}

bool read_skew(Parser& parser) {
  parser.expect_all({"skewed", "by"});
  read_column_names(parser);
  parser.expect("on");
  parser.skip_parentheses();
  return parser.accept_all({"stored", "as", "directories"});
}

}  // namespace hiveless::grammar
