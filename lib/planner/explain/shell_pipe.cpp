#include "planner/explain/shell_pipe.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_set>

#include "common/format.hpp"

namespace hiveless {
namespace {

bool is_word_byte(unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte >= 0x80; }

// Such as `avg(t.temp)` to `avg_t_temp`.
std::string make_identifier(std::string_view name) {
  constexpr size_t kMaxDerivedNameBytes = 40;
  if (!name.empty() && std::ranges::all_of(name, is_word_byte) && format_column_name(name) == name)
    return std::string(name);
  std::string identifier;
  for (const unsigned char byte : name.substr(0, kMaxDerivedNameBytes)) {
    if (byte < 0x80 && is_word_byte(byte)) {
      identifier += static_cast<char>(byte);
    } else if (!identifier.empty() && identifier.back() != '_') {
      identifier += '_';
    }
  }
  if (identifier.ends_with('_')) identifier.pop_back();
  return identifier.empty() || std::isdigit(identifier[0]) != 0 ? "c" + identifier : identifier;
}

}  // namespace

std::string quote_shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char byte) {
    return is_word_byte(byte) || std::string_view("-./,=:@+").contains(byte);
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  if (text.contains('\'') && text.find_first_of("\"$`\\!\n") == std::string_view::npos)
    return format_text("\"{}\"", text);
  std::string word = "'";
  // A line break is spelled out, so that indenting the script cannot change it.
  for (const char byte : text) word += byte == '\'' ? "'\\''" : byte == '\n' ? "'$'\\n''" : std::string(1, byte);
  return word + "'";
}

std::string format_column_list(const std::vector<std::string>& names) {
  return quote_shell_word(join_strings(names, ","));
}

std::string indent_lines(std::string_view text) {
  return join_strings(std::views::split(text, '\n') | std::ranges::to<std::vector<std::string>>(), "\n  ");
}

ShellPipe ShellPipe::read_input(std::string input_arguments, bool is_lenient) {
  ShellPipe pipe;
  pipe.pending_input_ = {.command = "csvcat", .is_lenient = is_lenient, .input_arguments = std::move(input_arguments)};
  return pipe;
}

ShellPipe ShellPipe::run_command(std::string command) {
  ShellPipe pipe;
  pipe.stages_.push_back({.command = std::move(command), .is_tool = false});
  return pipe;
}

void ShellPipe::add_stage(std::string command, bool is_lenient) {
  Stage stage = std::exchange(pending_input_, std::nullopt).value_or(Stage{});
  stage.command = std::move(command);
  stage.is_lenient |= is_lenient;
  stages_.push_back(std::move(stage));
}

void ShellPipe::select_columns(const std::vector<std::string>& sources, const std::vector<std::string>& names) {
  if (sources == columns_ && names == columns_) return;
  if (pending_input_ || !stages_.back().is_tool) add_stage("csvcat");
  Stage& stage = stages_.back();
  std::unordered_map<std::string, std::string> original_names;
  for (const auto& [before, after] : stage.selection) original_names.emplace(after, before);
  std::unordered_map<std::string, std::string> new_names;
  stage.selection.clear();
  for (const auto& [source, name] : std::views::zip(sources, names)) {
    stage.selection.emplace_back(original_names.empty() ? source : original_names.at(source), name);
    new_names.emplace(source, name);
  }
  std::erase_if(names_, [&](const auto& entry) { return !new_names.contains(entry.second); });
  for (std::string& name : std::views::values(names_)) name = new_names.at(name);
  columns_ = names;
}

void ShellPipe::prune_columns(const ColumnIdSet& required) {
  std::unordered_set<std::string> required_names;
  for (const auto& [id, name] : names_) {
    if (required.contains(id)) required_names.insert(name);
  }
  std::vector<std::string> kept = columns_;
  std::erase_if(kept, [&](const std::string& name) { return !required_names.contains(name); });
  if (kept.empty()) kept.push_back(columns_.at(0));
  select_columns(kept, kept);
}

void ShellPipe::avoid_names_of(const ShellPipe& other) {
  const std::vector<std::string> sources = columns_;
  std::vector<std::string> names;
  for (const std::string& name : sources) {
    const bool clashes = other.make_unique_name(name) != name;
    names.push_back(clashes ? columns_.emplace_back(make_unique_name(name, &other)) : name);
  }
  columns_ = sources;
  select_columns(sources, names);
}

std::string ShellPipe::duplicate_column(const std::string& name, const ShellPipe& other) {
  std::vector<std::string> sources = columns_;
  std::vector<std::string> names = columns_;
  sources.push_back(name);
  names.push_back(make_unique_name(name, &other));
  select_columns(sources, names);
  return names.back();
}

std::string ShellPipe::make_unique_name(std::string_view preferred_name, const ShellPipe* other) const {
  std::unordered_set<std::string> used_names;
  for (const ShellPipe* pipe : {this, other != nullptr ? other : this}) {
    for (const std::string& column : pipe->columns_) used_names.insert(fold_name(column));
  }
  const std::string base = make_identifier(preferred_name);
  std::string name = format_column_name(base) == base ? base : base + "_";
  for (int suffix = 2; used_names.contains(fold_name(name)); ++suffix) name = format_text("{}_{}", base, suffix);
  return name;
}

std::string ShellPipe::add_column(std::string_view preferred_name) {
  return columns_.emplace_back(make_unique_name(preferred_name));
}

void ShellPipe::set_columns(std::vector<std::string> names) {
  columns_ = std::move(names);
  const std::unordered_set<std::string> current(columns_.begin(), columns_.end());
  std::erase_if(names_, [&](const auto& entry) { return !current.contains(entry.second); });
}

void ShellPipe::redirect_names(const std::unordered_map<std::string, std::string>& replacements) {
  for (std::string& name : std::views::values(names_)) {
    if (const auto found = replacements.find(name); found != replacements.end()) name = found->second;
  }
}

ColumnFormatter ShellPipe::get_column_formatter() const {
  return [this](const BoundExpression& reference) { return get_name(reference.column_id); };
}

std::string ShellPipe::format(std::string_view output_arguments) const {
  std::vector<Stage> stages = stages_;
  if (pending_input_) stages.push_back(*pending_input_);
  if (!output_arguments.empty() && !stages.back().is_tool) stages.push_back({"csvcat"});
  std::vector<std::string> lines;
  for (const Stage& stage : stages) {
    std::string& line = lines.emplace_back(stage.command);
    if (stage.is_lenient) line += " --lenient";
    if (!stage.input_arguments.empty()) line += " " + stage.input_arguments;
    std::vector<std::string> items;
    for (const auto& [before, after] : stage.selection) {
      items.push_back(before == after ? after : before + " as " + format_column_name(after));
    }
    if (!items.empty()) line += " -s " + format_column_list(items);
    if (&stage == &stages.back() && !output_arguments.empty()) {
      line.append(" ").append(output_arguments);
    } else if (!stage.input_arguments.empty()) {
      line += " --to csv";  // the input's own separator may not allow quoting
    }
  }
  return indent_lines(join_strings(lines, " |\n"));
}

std::string ShellPipe::format_process_substitution() const {
  const std::string text = format();
  return text.contains('\n') ? format_text("<(\n  {}\n)", indent_lines(text)) : format_text("<({})", text);
}

}  // namespace hiveless
