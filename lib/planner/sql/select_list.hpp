// The items of a SELECT, with * expanded and with Hive's column names.
#pragma once

#include <optional>

#include "planner/sql/statement_binder.hpp"

namespace hiveless::sql {

struct OutputItem {
  std::string name;
  std::string table{};                  // the qualifier that hive.cli.print.header shows
  const AstNode* ast = nullptr;         // null for a column of *
  const ScopeColumn* column = nullptr;  // for a column of *
  std::string_view source{};
};

class SelectList {
 public:
  SelectList(StatementBinder& statement, std::span<const ast::SelectItem> items, const Scope& input);

  const std::vector<OutputItem>& get_items() const { return items_; }
  // Returns the indices of the items that have the name.
  std::span<const size_t> find_items(std::string_view name) const;
  // Returns the index that `key` gives if it is an integer literal, which may be out of range.
  static std::optional<size_t> parse_position(const AstNode& key);

 private:
  std::vector<OutputItem> items_;
  std::unordered_map<std::string, std::vector<size_t>> indices_by_name_;
};

}  // namespace hiveless::sql
