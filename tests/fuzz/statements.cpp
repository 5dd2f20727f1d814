// Scripts: splitting does not depend on how the text arrives, errors point into their statement, and the stored text
// of a view parses again.
#include "parser/statements.hpp"

#include "harness.hpp"
#include "parser/script_splitter.hpp"

namespace hiveless {
namespace {

std::vector<std::string> split_script(std::string_view script, size_t chunk_size) {
  ScriptSplitter splitter;
  std::vector<std::string> statements;
  for (size_t offset = 0; offset < script.size(); offset += chunk_size) {
    splitter.append(script.substr(offset, chunk_size));
    if (offset + chunk_size >= script.size()) splitter.finish();
    while (auto statement = splitter.take_statement()) statements.push_back(std::move(statement->text));
  }
  return statements;
}

void check_statement(std::string_view text) {
  ast::Statement statement;
  try {
    statement = parse_statement(text);
  } catch (const SourceError& error) {
    require(error.find_range(text).has_value(), "a syntax error points into its statement");
    return;
  }
  const auto* view = std::get_if<ast::CreateView>(&statement.node);
  if (view == nullptr) return;
  try {
    parse_query(view->query.source);
  } catch (const SourceError&) {
    require(false, "the text of a view parses again");
  }
}

}  // namespace

void fuzz(std::string_view input) {
  const std::vector<std::string> statements = split_script(input, input.size());
  require(statements == split_script(input, 5), "the statements do not depend on the chunk size");
  for (const std::string& text : statements) check_statement(text);
}

}  // namespace hiveless
