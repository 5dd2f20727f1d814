#include "planner/sql/macros.hpp"

#include "parser/statements.hpp"

namespace hiveless {

Macro::Macro(const ast::CreateMacro& statement) : text(statement.body.source), body(parse_statement_expression(text)) {
  for (const ast::ColumnDefinition& parameter : statement.parameters) {
    if (find_column(parameters, parameter.name)) {
      throw_at(parameter.source, "the macro has two parameters named " + quote_for_message(parameter.name));
    }
    parameters.push_back({parameter.name, parse_type(parameter.type)});
  }
}

const Macro* MacroRegistry::find_macro(std::string_view name) const {
  const auto entry = macros_.find(name);
  return entry == macros_.end() ? nullptr : &entry->second;
}

void MacroRegistry::add_macro(const ast::CreateMacro& statement) {
  macros_.erase(statement.name.name);
  macros_.try_emplace(statement.name.name, statement);
}

// As in Hive by default, dropping an unknown macro is no error.
void MacroRegistry::drop_macro(const ast::DropMacro& statement) { macros_.erase(statement.name.name); }

}  // namespace hiveless
