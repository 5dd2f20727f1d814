// A pipe of the tools under construction, and the names of its current columns.
#pragma once

#include <unordered_map>

#include "planner/explain/expression_printer.hpp"

namespace hiveless {

// Returns `text` as one word for bash.
std::string quote_shell_word(std::string_view text);

// Every current column has a unique name that is an identifier. Several column ids may share one of them.
class ShellPipe {
 public:
  // The next stage reads the files and options in `input_arguments`, which are already quoted.
  static ShellPipe read_input(std::string input_arguments, bool is_lenient);
  // Starts with a command, such as a shell function, that takes no options of the tools.
  static ShellPipe run_command(std::string command);

  // Appends a tool with its quoted arguments. The current columns are unchanged until the caller sets them.
  void add_stage(std::string command, bool is_lenient = false);
  // Makes the last stage write the current columns `sources`, under `names`.
  void select_columns(const std::vector<std::string>& sources, const std::vector<std::string>& names);
  // Drops the columns other than `required`, but keeps at least one.
  void prune_columns(const ColumnIdSet& required);
  // Renames the columns whose names `other` also has.
  void avoid_names_of(const ShellPipe& other);
  // Returns the name of a second column with the values of the column `name`.
  std::string duplicate_column(const std::string& name, const ShellPipe& other);

  // Adds a current column with a name like `preferred_name`, and returns that name.
  std::string add_column(std::string_view preferred_name);
  // Replaces the current columns. Ids of other columns become invalid.
  void set_columns(std::vector<std::string> names);
  void bind_name(ColumnId id, std::string name) { names_[id] = std::move(name); }
  void add_names_of(const ShellPipe& other) { names_.insert(other.names_.begin(), other.names_.end()); }
  // Rebinds the ids of each key's column to the column of its value.
  void redirect_names(const std::unordered_map<std::string, std::string>& replacements);

  bool has_pending_input() const { return pending_input_.has_value(); }
  const std::vector<std::string>& get_columns() const { return columns_; }
  const std::string& get_name(ColumnId id) const { return names_.at(id); }
  ColumnFormatter get_column_formatter() const;

  // One stage per line. `output_arguments` go to the last stage.
  std::string format(std::string_view output_arguments = {}) const;
  std::string format_process_substitution() const;

 private:
  struct Stage {
    std::string command;
    bool is_tool = true;
    bool is_lenient = false;
    std::string input_arguments{};
    // Its -s list: the name before and after. Empty for all columns.
    std::vector<std::pair<std::string, std::string>> selection{};
  };

  std::string make_unique_name(std::string_view preferred_name, const ShellPipe* other = nullptr) const;

  std::vector<Stage> stages_;
  std::optional<Stage> pending_input_;  // the input and the options for the first stage
  std::vector<std::string> columns_;
  std::unordered_map<ColumnId, std::string> names_;
};

// Returns the names as COLS, quoted for the shell.
std::string format_column_list(const std::vector<std::string>& names);

// Indents all lines but the first by two spaces.
std::string indent_lines(std::string_view text);

}  // namespace hiveless
