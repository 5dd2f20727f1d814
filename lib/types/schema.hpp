// A table's columns, and how users name them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "types/logical_type.hpp"

namespace hiveless {

struct Field {
  std::string name;
  LogicalType type{};
  bool computed = false;           // an expression made its values, so its NULLs are written as empty cells
  bool is_outer_join_key = false;  // it holds the key of either side, so a table prefix on it is ambiguous
};

using Schema = std::vector<Field>;

// A name as it is matched: without outer spaces, and in one letter case.
std::string fold_name(std::string_view name);

// An exact match wins over a folded one. Throws UsageError where several columns match equally well.
std::optional<size_t> find_column(const Schema& schema, std::string_view name);

// As find_column, but throws UsageError, with the nearest names, where none matches.
size_t column_index(const Schema& schema, std::string_view name);

// Returns the message for an unknown column, with the nearest names.
std::string format_unknown_column_error(const Schema& schema, std::string_view name);

// A name in backquotes, in which a backquote is doubled, and the reverse for a name that may have them.
std::string quote_identifier(std::string_view name);
std::string unquote_identifier(std::string_view name);
// Returns the size of the backquoted name that starts `text`, or 0 if there is none.
size_t get_quoted_identifier_size(std::string_view text);

struct ChosenColumn {
  size_t index;
  std::string name;  // after `as`, else the column's own
};

// Reads COLS: names (optionally backquoted), positions from 1, ranges `2-4`, `!name`, and `a as b`. Throws UsageError.
std::vector<ChosenColumn> choose_columns(const Schema& schema, std::string_view list);

// Splits a list at the commas outside parentheses, angle brackets and backquotes, and trims the items.
std::vector<std::string_view> split_list(std::string_view list);
// The same, for names, which lose their backquotes.
std::vector<std::string> split_names(std::string_view list);

// Reads `hour int, uid string`. Throws UsageError.
Schema parse_declarations(std::string_view list);

}  // namespace hiveless
