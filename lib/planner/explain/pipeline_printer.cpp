#include "planner/explain/pipeline_printer.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "common/check.hpp"
#include "common/format.hpp"
#include "common/machine_time_zone.hpp"
#include "formats/format_names.hpp"
#include "formats/row_source.hpp"
#include "planner/explain/shell_pipe.hpp"
#include "planner/optimizer/expression_analysis.hpp"

namespace hiveless {
namespace {

// Inside a process substitution, descriptor 0 may be a pipe between two other stages.
constexpr std::string_view kStandardInput = "- <&3";

std::string quote_argument(std::string_view text) {
  constexpr size_t kMaxArgumentBytes = (size_t{128} << 10) - 1;
  if (text.size() > kMaxArgumentBytes) {
    throw UsageError(
        "the query needs an argument of over 128 KB, which a program cannot be given; put constant rows in a table");
  }
  return quote_shell_word(text.starts_with('-') ? " " + std::string(text) : text);
}

std::string format_input_arguments(const InputOptions& input) {
  std::vector<std::string> words;
  if (!input.schema_path.empty()) words.push_back("--schema " + quote_shell_word(input.schema_path));
  if (!input.read.types.empty()) words.push_back("--types " + quote_shell_word(input.read.types));
  if (!input.read.filename_column.empty())
    words.push_back("--filename " + quote_shell_word(input.read.filename_column));
  if (!input.read.rejects_path.empty()) words.push_back("--rejects " + quote_shell_word(input.read.rejects_path));
  for (const std::string& path : input.paths) {
    words.push_back(path == "-" ? std::string(kStandardInput)
                                : quote_shell_word(path.starts_with('-') ? "./" + path : path));
  }
  return join_strings(words, " ");
}

ShellPipe read_scan_input(const InputOptions& input) {
  const std::string& time_zone = input.read.writer_defaults.time_zone;
  if (input.read.writer_defaults != WriterDefaults{.time_zone = time_zone}) {
    throw UsageError(
        "the tools read Parquet and ORC tables with the defaults of the settings for calendars and timestamp "
        "conversion; RESET those settings");
  }
  ShellPipe pipe = ShellPipe::read_input(format_input_arguments(input), input.read.lenient);
  if (!time_zone.empty() && time_zone != get_machine_time_zone_name()) {
    pipe.add_stage(format_text("TZ={} csvcat", quote_shell_word(time_zone)), /*is_lenient=*/false);
  }
  return pipe;
}

std::string format_output_arguments(const OutputOptions& output) {
  const Format format = find_output_format(output).value_or(Format::hive_cli);
  std::string arguments = "--to " + std::string(get_format_name(format));
  if (format == Format::hive_cli && output.has_script_header) arguments += " --cli-header";
  if (output.separator) arguments += format_text(" -D '\\{:03o}'", static_cast<int>(*output.separator));
  return arguments;
}

std::string format_script_command(const ScriptNode& script) {
  const auto format_words = [](std::vector<std::string> words) {
    for (std::string& word : words) word = quote_shell_word(word);
    return join_strings(words, " ");
  };
  // env runs the program itself, even if the shell has a builtin or keyword of that name.
  std::string command = "env " + format_words(script.arguments);
  if (script.files.empty()) return command;
  return format_text(R"((directory=$(mktemp -d) && trap 'rm -rf "$directory"' EXIT && cp -rL {} "$directory" && )"
                     R"(cd "$directory" && chmod -R u+wx . && {}))",
                     format_words(script.files), command);
}

// Equal keys of these types have the same text, so an inner join needs only one copy of them.
bool are_interchangeable(LogicalType left, LogicalType right) { return left == right && left.id != TypeId::floating; }

// Each method returns a pipe that has at least the columns in `required`.
class PipelinePrinter {
 public:
  explicit PipelinePrinter(bool is_lenient) : is_lenient_(is_lenient) {}

  ShellPipe print_node(const PlanNode& node, const ColumnIdSet& required) {
    ShellPipe pipe =
        std::visit([&](const auto& operation) { return print(operation, node, required); }, node.operation);
    // A scan's options go to the stage that reads it.
    if (node.get_if<ScanNode>() == nullptr && node.get_if<ProjectNode>() == nullptr) pipe.prune_columns(required);
    return pipe;
  }

  // The shell functions for subplans that are read several times.
  const std::string& get_function_definitions() const { return function_definitions_; }

 private:
  ShellPipe print_input(const PlanNode& node, const ColumnIdSet& required, size_t input_index = 0) {
    return print_node(*node.inputs[input_index], get_required_input_columns(node, required));
  }

  bool needs_lenient_option(const Expressions& expressions) const {
    return is_lenient_ && std::ranges::any_of(expressions, [](const ExpressionPtr& expression) {
             return expression && optimizer::can_fail(expression, ErrorPolicy::stop);
           });
  }

  // Returns a column for each expression. Adds one extfields stage for those that are not columns yet.
  std::vector<std::string> compute_columns(ShellPipe& pipe, const Expressions& expressions,
                                           const std::vector<std::string>& preferred_names = {}) const {
    std::vector<std::string> names;
    std::vector<std::string> items;
    for (const ExpressionPtr& expression : expressions) {
      if (is_column_reference(expression)) {
        names.push_back(pipe.get_name(expression->column_id));
        continue;
      }
      const std::string text = format_expression(expression, pipe.get_column_formatter());
      names.push_back(pipe.add_column(preferred_names.empty() ? "key" : preferred_names[names.size()]));
      items.push_back(text + " as " + names.back());
    }
    if (!items.empty()) {
      pipe.add_stage("extfields -a " + quote_argument(join_strings(items, ", ")), needs_lenient_option(expressions));
    }
    return names;
  }

  std::string format_order(ShellPipe& pipe, std::vector<SortKey> keys) const {
    if (keys.empty()) keys.push_back({ExpressionBuilder().make_integer(0)});
    const Expressions expressions(std::from_range, std::views::transform(keys, &SortKey::expression));
    std::vector<std::string> items = compute_columns(pipe, expressions);
    for (size_t i = 0; i < items.size(); ++i) items[i] = format_sort_key(keys[i], items[i]);
    return "--by " + quote_argument(join_strings(items, ", "));
  }

  static std::string define_column(ShellPipe& pipe, const BoundColumn& column) {
    std::string name = pipe.add_column(column.field.name);
    pipe.bind_name(column.id, name);
    return name;
  }

  static ShellPipe print(const ScanNode& scan, const PlanNode& node, const ColumnIdSet& /*required*/) {
    if (scan.appends_file_url)
      throw UsageError("the tools have no INPUT__FILE__NAME; their --filename adds a file's base name");
    ShellPipe pipe = read_scan_input(scan.input);
    const Schema fields = scan.source ? scan.source->schema() : get_schema(node.columns);
    bool has_usable_names = true;
    for (size_t i = 0; i < fields.size(); ++i)
      has_usable_names &= define_column(pipe, node.columns[i]) == fields[i].name;
    if (has_usable_names) return pipe;
    const std::vector<std::string> names = pipe.get_columns();
    std::vector<std::string> positions;
    while (positions.size() < names.size()) positions.push_back(std::to_string(positions.size() + 1));
    pipe.set_columns(positions);
    pipe.select_columns(positions, names);
    for (size_t i = 0; i < names.size(); ++i) pipe.bind_name(node.columns[i].id, names[i]);
    return pipe;
  }

  // The rows are numbers, from which a CASE selects each value.
  ShellPipe print(const ValuesNode& values, const PlanNode& node, const ColumnIdSet& required) const {
    const size_t row_count = values.rows.size();
    ShellPipe pipe = ShellPipe::run_command(format_text("(echo n; seq {})", row_count));
    const BoundColumn number = create_column({"n"});
    define_column(pipe, number);
    ExpressionBuilder builder;
    ProjectNode project;
    for (size_t column = 0; column < node.columns.size(); ++column) {
      Expressions operands{make_column_reference(number)};
      for (size_t row = 0; row + 1 < row_count; ++row) {
        operands.append_range(
            std::array{builder.make_integer(static_cast<int64_t>(row + 1)), values.rows[row][column]});
      }
      operands.push_back(row_count == 0 ? builder.make_null() : values.rows.back()[column]);
      ExpressionPtr value = row_count <= 1 ? operands.back() : builder.make(ExpressionKind::simple_case, "", operands);
      const LogicalType type = node.columns[column].field.type;
      project.expressions.push_back(value->type == type ? value : builder.make_cast(value, type));
    }
    return project_columns(std::move(pipe), project, node, required);
  }

  ShellPipe print(const FilterNode& filter, const PlanNode& node, const ColumnIdSet& required) {
    ShellPipe pipe = print_input(node, required);
    pipe.add_stage("csvfilter " + quote_argument(format_expression(filter.condition, pipe.get_column_formatter())),
                   needs_lenient_option({filter.condition}));
    return pipe;
  }

  ShellPipe print(const ProjectNode& project, const PlanNode& node, const ColumnIdSet& required) {
    return project_columns(print_input(node, required), project, node, required);
  }

  ShellPipe project_columns(ShellPipe pipe, const ProjectNode& project, const PlanNode& node,
                            const ColumnIdSet& required) const {
    Expressions expressions;
    std::vector<std::string> preferred_names;
    std::vector<ColumnId> ids;
    for (const auto& [expression, column] : std::views::zip(project.expressions, node.columns)) {
      if (!required.contains(column.id)) continue;
      expressions.push_back(expression);
      preferred_names.push_back(column.field.name);
      ids.push_back(column.id);
    }
    const std::vector<std::string> names = compute_columns(pipe, expressions, preferred_names);
    for (const auto& [id, name] : std::views::zip(ids, names)) pipe.bind_name(id, name);
    if (!std::ranges::all_of(expressions, is_column_reference)) pipe.prune_columns(required);
    return pipe;
  }

  ShellPipe print(const RowNumberNode& /*row_number*/, const PlanNode& node, const ColumnIdSet& required) {
    ShellPipe pipe = print_input(node, required);
    pipe.add_stage("extfields -a " + quote_argument("row_number() as " + define_column(pipe, node.columns.back())));
    return pipe;
  }

  ShellPipe print(const ExplodeNode& explode, const PlanNode& node, const ColumnIdSet& required) {
    ShellPipe pipe = print_input(node, required);
    const std::string collection = format_expression(explode.collection, pipe.get_column_formatter());
    const bool has_position = required.contains(node.get_defined_columns()[0].id);
    std::vector<std::string> names;
    for (const BoundColumn& column : node.get_defined_columns().subspan(has_position ? 0 : 1)) {
      names.push_back(define_column(pipe, column));
    }
    const std::string call =
        format_text("{}explode({}) as {}", has_position ? "pos" : "", collection, join_strings(names, ", "));
    pipe.add_stage((explode.is_outer ? "csvexplode --outer " : "csvexplode ") + quote_argument(call),
                   needs_lenient_option({explode.collection}));
    return pipe;
  }

  ShellPipe print(const ScriptNode& script, const PlanNode& node, const ColumnIdSet& required) {
    ShellPipe lines = print_input(node, required);
    const std::vector<std::string> line{lines.get_name(node.inputs[0]->columns[0].id)};
    lines.select_columns(line, line);
    ShellPipe pipe = ShellPipe::run_command(lines.format("--to hive-cli") + " |\n" + format_script_command(script));
    pipe.add_stage(format_text("csvcat --schema <(echo {}) --to csv", quote_shell_word(script.output_table)),
                   is_lenient_);
    pipe.add_stage("csvcat");
    for (const BoundColumn& column : node.columns) define_column(pipe, column);
    return pipe;
  }

  ShellPipe print(const AggregateNode& aggregate, const PlanNode& node, const ColumnIdSet& required) {
    ShellPipe pipe = print_input(node, required);
    std::vector<std::string> preferred_names;
    for (const BoundColumn& column : node.columns) preferred_names.push_back(column.field.name);
    std::vector<std::string> columns;
    for (const auto& [name, column] :
         std::views::zip(compute_columns(pipe, aggregate.keys, preferred_names), node.columns)) {
      pipe.bind_name(column.id, name);
      if (!std::ranges::contains(columns, name)) columns.push_back(name);
    }
    std::string command = columns.empty() ? "csvgroup" : "csvgroup -g " + format_column_list(columns);
    std::vector<std::string> items;
    Expressions arguments;
    for (const auto& [call, column] :
         std::views::zip(aggregate.aggregates, std::span(node.columns).subspan(aggregate.keys.size()))) {
      items.push_back(format_aggregate(call, pipe.get_column_formatter()));
      items.back() += " as " + columns.emplace_back(define_column(pipe, column));
      arguments.append_range(call.arguments);
    }
    if (items.empty()) items.push_back("count(*) as " + columns.emplace_back(pipe.add_column("count")));
    const bool reads_text =
        std::ranges::any_of(arguments, [](const ExpressionPtr& each) { return is_text(each->type); });
    pipe.add_stage(command + " -a " + quote_argument(join_strings(items, ", ")),
                   needs_lenient_option(arguments) || (is_lenient_ && reads_text));
    pipe.set_columns(std::move(columns));
    return pipe;
  }

  ShellPipe print(const JoinNode& join, const PlanNode& node, const ColumnIdSet& required);

  ShellPipe print(const SortNode& sort, const PlanNode& node, const ColumnIdSet& required) {
    ShellPipe pipe = print_input(node, required);
    pipe.add_stage("csvorder " + format_order(pipe, sort.keys));
    return pipe;
  }

  ShellPipe print(const TopNNode& top_n, const PlanNode& node, const ColumnIdSet& required) {
    ShellPipe pipe = print_input(node, required);
    std::string command = format_text("csvtopn -n {} {}", top_n.count, format_order(pipe, top_n.sort_keys));
    if (!top_n.partition_keys.empty())
      command += " -g " + format_column_list(compute_columns(pipe, top_n.partition_keys));
    if (top_n.keeps_ties) command += " --ties";
    if (required.contains(node.columns.back().id)) command += " --rank " + define_column(pipe, node.columns.back());
    pipe.add_stage(std::move(command));
    return pipe;
  }

  ShellPipe print(const WindowNode& window, const PlanNode& node, const ColumnIdSet& required) {
    ShellPipe pipe = print_input(node, required);
    Expressions expressions = window.partition_keys;
    expressions.append_range(std::views::transform(window.sort_keys, &SortKey::expression));
    std::vector<std::string> items;
    for (const auto& [call, column] : std::views::zip(window.calls, node.get_defined_columns())) {
      items.push_back(format_window_call(call, window, pipe.get_column_formatter()));
      items.back() += " as " + define_column(pipe, column);
      expressions.append_range(call.function.arguments);
    }
    const bool reads_untyped_text = std::ranges::contains(expressions, kUntypedTextType, &BoundExpression::type);
    pipe.add_stage("csvwindow -a " + quote_argument(join_strings(items, ", ")),
                   needs_lenient_option(expressions) || (is_lenient_ && reads_untyped_text));
    return pipe;
  }

  ShellPipe print(const LimitNode& limit, const PlanNode& node, const ColumnIdSet& required) {
    ShellPipe pipe = print_input(node, required);
    pipe.add_stage(
        format_text("csvcat -n {}{}", limit.count, limit.offset > 0 ? format_text(" --offset {}", limit.offset) : ""));
    return pipe;
  }

  ShellPipe print(const DistinctNode& distinct, const PlanNode& node, const ColumnIdSet& required) {
    constexpr std::array kKeepOptions{"", " --keep last", " --keep unique", " --keep repeated"};
    ShellPipe pipe = print_input(node, required);
    std::string command = "dedupe -k " + format_column_list(compute_columns(pipe, distinct.keys));
    command += kKeepOptions.at(std::to_underlying(distinct.kept_row));
    if (distinct.appends_count) command += " --count " + define_column(pipe, node.columns.back());
    pipe.add_stage(std::move(command));
    return pipe;
  }

  ShellPipe print(const UnionAllNode& /*union_all*/, const PlanNode& node, const ColumnIdSet& required) {
    ShellPipe pipe;
    std::vector<size_t> indices;
    for (size_t i = 0; i < node.columns.size(); ++i) {
      if (required.contains(node.columns[i].id)) indices.push_back(i);
    }
    for (const size_t index : indices) define_column(pipe, node.columns[index]);
    if (indices.empty()) pipe.add_column("one");
    std::string command = "csvcat";
    for (size_t input_index = 0; input_index < node.inputs.size(); ++input_index) {
      ShellPipe input = print_input(node, required, input_index);
      std::vector<std::string> sources;
      for (const size_t index : indices) sources.push_back(input.get_name(node.inputs[input_index]->columns[index].id));
      if (indices.empty()) sources = compute_columns(input, {ExpressionBuilder().make_integer(1)});
      input.select_columns(sources, pipe.get_columns());
      command += " " + input.format_process_substitution();
    }
    pipe.add_stage(std::move(command));
    return pipe;
  }

  ShellPipe print(const MaterializeNode& /*materialize*/, const PlanNode& node, const ColumnIdSet& /*required*/) {
    if (const auto known = shared_pipes_.find(&node); known != shared_pipes_.end()) return known->second;
    const ShellPipe body = print_input(node, {});
    const std::string name = format_text("shared_{}", shared_pipes_.size() + 1);
    function_definitions_ += format_text("{}() {{\n  {}\n}}\n", name, indent_lines(body.format()));
    ShellPipe call = ShellPipe::run_command(name);
    call.add_names_of(body);
    call.set_columns(body.get_columns());
    return shared_pipes_[&node] = call;
  }

  static ShellPipe print(const auto& /*other*/, const PlanNode& /*node*/, const ColumnIdSet& /*required*/) {
    throw_check_failure("the operation is one that a query has");
  }

  bool is_lenient_;
  std::string function_definitions_;
  std::unordered_map<const PlanNode*, ShellPipe> shared_pipes_;
};

// csvjoin drops the right key columns, and in unmatched right rows fills the left ones from them. Where that matters,
// it joins on copies.
ShellPipe PipelinePrinter::print(const JoinNode& join, const PlanNode& node, const ColumnIdSet& required) {
  constexpr std::array kKindOptions{"",        " --left", " --right", " --outer", " --semi",
                                    " --anti", "",        " --semi",  " --anti"};
  const size_t left_index = join.kind >= JoinKind::right_semi ? 1 : 0;
  std::array<ShellPipe, 2> sides{print_input(node, required, left_index), print_input(node, required, 1 - left_index)};
  std::array<Expressions, 2> keys;
  for (const JoinKey& key : join.keys) {
    keys[left_index].push_back(key.left);
    keys[1 - left_index].push_back(key.right);
  }
  // Each key gets an id, under which its name can be found after renaming.
  std::array<BoundColumns, 2> key_columns;
  for (const size_t side : {0, 1}) {
    ColumnIdSet used = get_required_input_columns(node, required);
    for (const std::string& name : compute_columns(sides[side], keys[side])) {
      sides[side].bind_name(key_columns[side].emplace_back(create_column({})).id, name);
      used.insert(key_columns[side].back().id);
    }
    sides[side].prune_columns(used);
  }
  auto& [left, right] = sides;
  right.avoid_names_of(left);

  const bool outputs_pairs = join.kind <= JoinKind::full;
  const std::vector<std::string> right_columns = right.get_columns();
  std::unordered_map<std::string, std::string> replacements;  // of dropped right keys
  std::vector<std::string> conditions;
  for (size_t i = 0; i < join.keys.size(); ++i) {
    std::string left_name = left.get_name(key_columns[0][i].id);
    std::string right_name = right.get_name(key_columns[1][i].id);
    if (join.kind == JoinKind::right || join.kind == JoinKind::full)
      left_name = left.duplicate_column(left_name, right);
    if (join.kind == JoinKind::inner && are_interchangeable(keys[0][i]->type, keys[1][i]->type) &&
        !join.keys[i].is_null_safe) {
      replacements[right_name] = left_name;
    } else if (outputs_pairs) {
      right_name = right.duplicate_column(right_name, left);
    }
    conditions.push_back(format_text("{}{}{}", left_name, join.keys[i].is_null_safe ? "<=>" : "=", right_name));
  }

  std::string command = "csvjoin" + std::string(kKindOptions.at(std::to_underlying(join.kind)));
  if (!conditions.empty()) command += " --on " + format_column_list(conditions);
  const std::string right_input = right.format_process_substitution();
  if (left.has_pending_input()) left.add_stage("csvcat");
  left.add_names_of(right);
  if (join.residual) {
    command += " --where " + quote_argument(format_expression(join.residual, left.get_column_formatter()));
  } else if (conditions.empty()) {
    command += join.kind == JoinKind::inner ? " --cross" : " --where true";
  }
  if (join.kind == JoinKind::mark) command += " --mark " + define_column(left, node.columns.back());
  left.add_stage(command + " - " + right_input, needs_lenient_option({join.residual}));

  std::vector<std::string> columns = left.get_columns();
  for (const std::string& name : right_columns) {
    if (outputs_pairs && !replacements.contains(name)) columns.push_back(name);
  }
  left.redirect_names(replacements);
  left.set_columns(std::move(columns));
  return std::move(left);
}

}  // namespace

std::string format_pipeline_script(const PlanPtr& plan, const OutputOptions& output, bool is_lenient) {
  PipelinePrinter printer(is_lenient);
  ShellPipe pipe = printer.print_node(*plan, {std::from_range, std::views::transform(plan->columns, &BoundColumn::id)});
  const bool writes_names =
      output.has_script_header || find_output_format(output).value_or(Format::hive) != Format::hive;
  std::vector<std::string> sources;
  std::vector<std::string> names;
  for (const BoundColumn& column : plan->columns) {
    sources.push_back(pipe.get_name(column.id));
    names.push_back(writes_names ? column.field.name : sources.back());
  }
  pipe.select_columns(sources, names);
  const std::string body = printer.get_function_definitions() + pipe.format(format_output_arguments(output));
  return format_text("set -o pipefail\n{}{}\n", body.contains(kStandardInput) ? "exec 3<&0\n" : "", body);
}

}  // namespace hiveless
