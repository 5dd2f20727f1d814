// The macros of a session.
#pragma once

#include <map>
#include <memory>

#include "parser/statement_ast.hpp"
#include "types/schema.hpp"

namespace hiveless {

// Not movable, because `body` refers to `text`.
struct Macro {
  explicit Macro(const ast::CreateMacro& statement);
  Macro(Macro&&) = delete;

  Schema parameters;
  std::string text;
  AstNode body;
};

class MacroRegistry {
 public:
  // Returns null if there is no such macro.
  const Macro* find_macro(std::string_view name) const;
  // Replaces a macro of the same name.
  void add_macro(const ast::CreateMacro& statement);
  void drop_macro(const ast::DropMacro& statement);

 private:
  std::map<std::string, Macro, std::less<>> macros_;
};

}  // namespace hiveless
