#include "shell/completion.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <set>

#include "driver/function_statements.hpp"
#include "parser/lexer.hpp"
#include "types/text.hpp"

namespace hiveless {
namespace {

constexpr std::string_view kKeywords =
    "add all alter analyze and anti as asc between bigint boolean by cascade case cast change char cluster clustered "
    "columns comment create cross cube data database databases date decimal delimited desc describe dfs directory "
    "distinct distribute double drop else end except exists explain extended external false fields float format "
    "formatted from full functions group grouping having if in inner inpath insert int intersect interval into is "
    "join lateral left like limit load local location macro msck not null nulls offset on or order outer over "
    "overwrite partition partitioned partitions pipeline purge qualify quit rename repair replace reset right rlike "
    "rollup row select semi serde set sets show smallint sort source stored string table tables tblproperties "
    "temporary terminated textfile then timestamp tinyint true truncate union use using values varchar view views "
    "when where with";

// Without a table in the statement, as after SELECT, the columns of this many tables are offered.
constexpr size_t kMaxScannedTables = 200;

void append_column_names(Warehouse& warehouse, const ast::TableName& table_name, std::vector<std::string>& names) {
  try {
    const CatalogTable table = warehouse.get_table(table_name);
    for (const Field& field : table.columns) names.push_back(field.name);
    for (const Field& field : table.partition_columns) names.push_back(field.name);
  } catch (const Error&) {
    return;  // not a table, or one that cannot be read
  }
}

// Returns the names that follow FROM, JOIN or a comma and are tables.
std::vector<ast::TableName> find_mentioned_tables(std::string_view text, const std::vector<std::string>& tables) {
  std::vector<ast::TableName> mentioned;
  Lexer lexer(text);
  for (Token token = lexer.scan_token(0); token.kind != TokenKind::end; token = lexer.scan_next_token(token)) {
    if (!token.is_any_of({"from", "join", "table", ","})) continue;
    const Token first = lexer.scan_next_token(token);
    const Token second = lexer.scan_next_token(first);
    const std::string name = to_lower_case(unquote_identifier(first.source));
    if (second.is(".") && !token.is(",")) {
      mentioned.push_back({name, to_lower_case(unquote_identifier(lexer.scan_next_token(second).source))});
    } else if (std::ranges::contains(tables, name)) {
      mentioned.push_back({"", name});
    }
  }
  return mentioned;
}

// Returns the names that may follow `text`.
std::vector<std::string> list_candidates(std::string_view text, Warehouse& warehouse) {
  std::vector<std::string> databases = warehouse.list_databases();
  const bool is_qualified = text.ends_with('.');
  const std::string previous_word = to_lower_case(get_last_word(text.substr(0, text.find_last_not_of(" \t\n.") + 1)));
  if (is_qualified && std::ranges::contains(databases, previous_word)) return warehouse.list_tables(previous_word);
  if (previous_word == "use") return databases;
  std::vector<std::string> names = warehouse.list_tables();
  if (previous_word == "from" || previous_word == "join") {
    names.append_range(databases);
    return names;
  }
  std::vector<ast::TableName> tables = find_mentioned_tables(text, names);
  if (tables.empty()) {
    for (const std::string& name : names | std::views::take(kMaxScannedTables)) tables.push_back({"", name});
  }
  if (is_qualified) names.clear();
  for (const ast::TableName& table : tables) append_column_names(warehouse, table, names);
  if (is_qualified) return names;
  names.append_range(databases);
  names.append_range(list_function_names());
  return names;
}

}  // namespace

std::string_view get_last_word(std::string_view text) {
  const auto is_separator = [](char c) { return (c & 0x80) == 0 && c != '_' && std::isalnum(c) == 0; };
  return {std::ranges::find_if(text.rbegin(), text.rend(), is_separator).base(), text.end()};
}

std::vector<std::string> find_completions(std::string_view statement, Warehouse& warehouse) {
  const std::string_view typed = get_last_word(statement);
  const std::string_view context = statement.substr(0, statement.size() - typed.size());
  const std::string prefix = to_lower_case(typed);
  const bool is_upper_case =
      prefix != typed && std::ranges::none_of(typed, [](char c) { return c >= 'a' && c <= 'z'; });
  std::set<std::string> completions;
  const auto add_candidate = [&](std::string_view name) {
    if (!name.starts_with(prefix) || prefix.size() != typed.size()) return;
    std::string word = std::string(typed).append(name.substr(prefix.size()));
    for (char& c : word) c = is_upper_case && c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
    completions.insert(std::move(word));
  };
  const auto add_keywords = [&] {
    for (const auto keyword : std::views::split(kKeywords, ' ')) add_candidate(std::string_view(keyword));
  };
  const Token first = Lexer(context).scan_token(0);
  try {
    if (first.kind != TokenKind::end) {
      for (const std::string& name : list_candidates(context, warehouse)) add_candidate(name);
    }
  } catch (const Error&) {
    completions.clear();  // the warehouse cannot be read, which the statement will report
  }
  const std::string_view previous_word = get_last_word(context.substr(0, context.find_last_not_of(" \t\n") + 1));
  const bool expects_name =
      is_word(previous_word, "from") || is_word(previous_word, "join") || is_word(previous_word, "use");
  if (!expects_name && !context.ends_with('.')) add_keywords();
  return {completions.begin(), completions.end()};
}

}  // namespace hiveless
