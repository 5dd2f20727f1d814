// Queries with their CTEs, set operations and trailing clauses, and INSERT.
#include <algorithm>
#include <set>

#include "common/format.hpp"
#include "parser/grammar.hpp"

namespace hiveless::grammar {
namespace {

using FromClause = std::shared_ptr<const ast::TableReference>;

bool is_set_operator(const Token& token) { return token.is_any_of({"union", "intersect", "except", "minus"}); }

bool is_at_trailing_clause(const Parser& parser) {
  return parser.peek().is_any_of({"order", "cluster", "distribute", "sort", "limit"});
}

bool has_outer_clauses(const ast::Query& query) {
  return !query.common_tables.empty() || !query.order_by.empty() || !query.distribute_by.empty() ||
         !query.sort_by.empty() || query.limit;
}

// Moves the clauses of `query` one level down, so that it can receive new ones.
void nest_query(Parser& parser, ast::Query& query) {
  parser.increase_height();
  auto inner = std::make_shared<ast::Query>(std::move(query));
  query = {.source = inner->source};
  query.body = ast::NestedQuery{std::move(inner)};
}

std::vector<ast::CommonTable> read_common_tables(Parser& parser) {
  if (!parser.accept("with")) return {};
  if (parser.peek().is("recursive") && !parser.peek(1).is_any_of({"as", "("}))
    parser.throw_unsupported("WITH RECURSIVE");
  std::set<std::string> names;
  return parser.read_list([&] {
    ast::CommonTable table{parser.read_lower_case_name("a name for the subquery")};
    if (!names.insert(table.name.name).second) {
      parser.throw_error(table.name.source, format_text("WITH defines {} twice", quote_for_message(table.name.name)));
    }
    if (parser.peek().is("(")) table.column_aliases = read_column_names(parser);
    parser.expect_all({"as", "("});
    table.query = std::make_shared<ast::Query>(read_query(parser));
    parser.expect(")");
    return table;
  });
}

void attach_common_tables(Parser& parser, ast::Query& query, std::vector<ast::CommonTable> common_tables) {
  if (common_tables.empty()) return;
  if (!query.common_tables.empty()) nest_query(parser, query);
  query.common_tables = std::move(common_tables);
}

void read_trailing_clauses(Parser& parser, ast::Query& query) {
  if (!is_at_trailing_clause(parser)) return;
  if (has_outer_clauses(query)) nest_query(parser, query);
  query.order_by = read_order_by(parser);
  read_distribution(parser, query.distribute_by, query.sort_by);
  if (!parser.accept("limit")) return;
  query.limit = parser.read_count("a row count");
  if (parser.accept(",")) {
    query.offset = *query.limit;
    query.limit = parser.read_count("a row count");
  } else if (parser.accept("offset")) {
    query.offset = parser.read_count("a row count");
  }
}

// Reads an operand of a set operator. Trailing clauses belong to a SELECT that is the first operand or follows its
// FROM clause; after any other operand they belong to the set operation.
void read_query_term(Parser& parser, ast::Query& query, FromClause from, bool is_first) {
  const Parser::NestingGuard guard(parser, 0);
  const char* start = parser.get_start();
  if (!from && parser.accept("from")) from = read_table_references(parser);
  if (from || parser.peek().is_any_of({"select", "map", "reduce"})) {
    const size_t first_reference = parser.window_references.size();
    const bool owns_trailing_clauses = is_first || from;
    const WindowDefinitions windows = read_select(parser, query.body.emplace<ast::Select>(), from);
    if (owns_trailing_clauses) read_trailing_clauses(parser, query);
    resolve_windows(parser, first_reference, windows);
    if (!from && has_outer_clauses(query) && is_set_operator(parser.peek())) {
      parser.throw_error(parser.peek().source,
                         "a SELECT with ORDER BY, SORT BY or LIMIT needs parentheses before a set operator");
    }
  } else if (parser.peek().is("values")) {
    query.body = read_values(parser);
  } else if (parser.accept("(")) {
    query = read_query(parser);
    parser.expect(")");
  } else {
    parser.throw_expected("SELECT");
  }
  query.source = parser.get_range(start);
}

// Reads the set operations and the trailing clauses that follow the first term, which is in `query`.
void read_query_continuation(Parser& parser, ast::Query& query, const char* start) {
  ast::SetOperation* chain = nullptr;
  while (is_set_operator(parser.peek())) {
    const Token keyword = parser.advance();
    const ast::SetOperator set_operator = keyword.is("union")       ? ast::SetOperator::set_union
                                          : keyword.is("intersect") ? ast::SetOperator::intersect
                                                                    : ast::SetOperator::except;
    const bool all = !parser.accept("distinct") && parser.accept("all");
    if (chain == nullptr || chain->set_operator != set_operator || chain->all != all) {
      parser.increase_height();
      std::vector<ast::Query> inputs;
      inputs.push_back(std::move(query));
      query = {};
      chain = &query.body.emplace<ast::SetOperation>(set_operator, all, std::move(inputs));
    }
    read_query_term(parser, chain->inputs.emplace_back(), nullptr, false);
    query.source = parser.get_range(start);
  }
  read_trailing_clauses(parser, query);
}

void read_query_body(Parser& parser, ast::Query& query, FromClause from, const char* start) {
  const size_t first_reference = parser.window_references.size();
  read_query_term(parser, query, std::move(from), true);
  read_query_continuation(parser, query, start);
  resolve_windows(parser, first_reference, {});
  query.source = parser.get_range(start);
}

ast::DirectoryTarget read_directory_target(Parser& parser) {
  const char* start = parser.get_start();
  ast::DirectoryTarget target{.is_local = parser.accept("local")};
  parser.expect("directory");
  target.path = parser.read_string("a path");
  target.source = parser.get_range(start);
  target.row_format = read_row_format(parser);
  if (parser.accept_all({"stored", "as"})) target.file_format = read_file_format(parser);
  return target;
}

ast::InsertBranch read_insert_branch(Parser& parser, const FromClause& from) {
  parser.expect("insert");
  if (!parser.peek().is_any_of({"into", "overwrite"})) parser.throw_expected("INTO or OVERWRITE");
  const bool overwrite = parser.advance().is("overwrite");
  ast::InsertBranch branch;
  if (overwrite && (parser.peek().is("directory") || parser.is_at({"local", "directory"}))) {
    branch.target = read_directory_target(parser);
  } else {
    parser.accept("table");
    ast::TableTarget target{.table = read_table_name(parser), .partition = read_partition_spec(parser)};
    target.overwrite = overwrite;
    target.if_not_exists = accept_if_not_exists(parser);
    if (parser.peek().is("(") && !is_query_start(parser.peek(1)) && !parser.peek(1).is("(")) {
      target.columns = read_column_names(parser);
    }
    branch.target = std::move(target);
  }
  if (from) {
    read_query_term(parser, branch.query, from, true);
  } else {
    branch.query = read_query(parser);
  }
  return branch;
}

}  // namespace

bool is_query_start(const Token& token) { return token.is_any_of({"select", "with", "from", "values"}); }

bool is_at_query_continuation(const Parser& parser) {
  return is_set_operator(parser.peek()) || is_at_trailing_clause(parser);
}

ast::Query read_query(Parser& parser, std::shared_ptr<const ast::Query> first_term) {
  if (first_term) parser.increase_height();
  const Parser::NestingGuard guard(parser, kQueryNestingLevels);
  const char* start = first_term ? first_term->source.data() : parser.get_start();
  ast::Query query;
  if (first_term) {
    query.source = first_term->source;
    query.body = ast::NestedQuery{std::move(first_term)};
    read_query_continuation(parser, query, start);
  } else {
    std::vector<ast::CommonTable> common_tables = read_common_tables(parser);
    read_query_body(parser, query, nullptr, parser.get_start());
    attach_common_tables(parser, query, std::move(common_tables));
  }
  parser.increase_height();
  query.source = parser.get_range(start);
  return query;
}

void read_query_or_insert(Parser& parser, ast::Statement& statement) {
  const char* start = parser.get_start();
  std::vector<ast::CommonTable> common_tables = read_common_tables(parser);
  const FromClause from = parser.accept("from") ? read_table_references(parser) : nullptr;
  if (!parser.peek().is("insert")) {
    ast::Query& query = statement.node.emplace<ast::Query>();
    read_query_body(parser, query, from, start);
    attach_common_tables(parser, query, std::move(common_tables));
    return;
  }
  ast::Insert& insert = statement.node.emplace<ast::Insert>();
  do {
    const Parser::NestingGuard guard(parser, 0);
    insert.branches.push_back(read_insert_branch(parser, from));
    attach_common_tables(parser, insert.branches.back().query, common_tables);
  } while (from && parser.peek().is("insert"));
}

}  // namespace hiveless::grammar
