// PlanBuilder::aggregate(): `-g GROUPS -a ITEMS` as an aggregation and a projection of its results.
#include <algorithm>
#include <map>

#include "common/format.hpp"
#include "functions/aggregate/registry.hpp"
#include "parser/lists.hpp"
#include "plan/partial_format.hpp"
#include "planner/column_binder.hpp"
#include "planner/grouping_sets.hpp"
#include "planner/plan_builder.hpp"

namespace hiveless {
namespace {

struct GroupKeys {
  std::vector<Item> items;
  Expressions expressions;
  BoundColumns columns;
  std::optional<GroupingSets> sets{};
};

GroupKeys bind_group_keys(std::string_view groups, const BoundColumns& input, ExpressionBuilder& builder) {
  GroupingKeys parsed = parse_grouping_keys(groups, get_schema(input));
  GroupKeys keys{std::move(parsed.keys), {}, {}};
  if (!parsed.sets.empty()) keys.sets.emplace(builder, parsed.sets, keys.items.size());
  ColumnBinder binder(builder, input, groups);
  for (const Item& item : keys.items) {
    NamedExpression key = binder.bind_item(item);
    key.field.computed |= keys.sets.has_value();
    keys.expressions.push_back(std::move(key.expression));
    keys.columns.push_back(create_column(std::move(key.field)));
  }
  return keys;
}

bool is_same_ast(const AstNode& left, const AstNode& right) {
  if (left.construct != right.construct || left.height != right.height) return false;
  const bool has_same_name =
      left.construct == AstKind::string ? left.name == right.name : fold_name(left.name) == fold_name(right.name);
  return has_same_name && std::ranges::equal(left.operands, right.operands, is_same_ast);
}

// Outside aggregates, a name is an earlier item or a key. Inside them it is an input column.
class GroupResultBinder : public ColumnBinder {
 public:
  GroupResultBinder(ExpressionBuilder& builder, const GroupKeys& keys, ColumnBinder& input_binder,
                    std::string_view text)
      : ColumnBinder(builder, keys.columns, text),
        output_columns(keys.columns),
        keys_(keys),
        key_fields_(get_schema(keys.columns)),
        input_binder_(input_binder) {}

  std::vector<BoundAggregate> aggregates;  // each distinct call once; partial results depend on this order
  BoundColumns output_columns;             // of the aggregation

 private:
  ExpressionPtr resolve(const AstNode& ast) override {
    if (ast.construct == AstKind::column) return resolve_key_name(ast);
    for (size_t i = 0; i < keys_.items.size(); ++i) {
      if (!ast.operands.empty() && is_same_ast(ast, keys_.items[i].syntax)) return get_column_reference(i);
    }
    if (keys_.sets && ast.construct == AstKind::call && ast.name == "grouping") return resolve_grouping_call(ast);
    const AggregateFunction* function = ast.construct == AstKind::call ? find_aggregate(ast.name) : nullptr;
    return function == nullptr ? nullptr : get_column_reference(add_aggregate(*function, ast));
  }

  ExpressionPtr resolve_grouping_call(const AstNode& call) {
    if (call.operands.empty()) throw_error(call, "grouping() takes keys of -g");
    std::vector<size_t> key_indices;
    for (const AstNode& operand : call.operands) {
      const std::optional<size_t> index = find_repeated_column(bind(operand));
      if (!index || *index >= keys_.items.size()) throw_error(operand, "grouping() takes keys of -g");
      key_indices.push_back(*index);
    }
    return keys_.sets->make_grouping_call(key_indices);
  }

  ExpressionPtr resolve_key_name(const AstNode& ast) {
    if (ExpressionPtr item = find_defined_name(ast.name)) return item;
    if (const auto key = find_column(key_fields_, ast.name)) return get_column_reference(*key);
    if (keys_.sets && fold_name(ast.name) == "grouping__id") return keys_.sets->get_grouping_id();
    ExpressionPtr input = input_binder_.bind(ast);
    if (builder().get_node(input).constant) return input;
    for (size_t i = 0; i < keys_.expressions.size(); ++i) {
      if (is_same_expression(input, keys_.expressions[i])) return get_column_reference(i);
    }
    throw_error(ast, format_text("column {} is neither in -g nor inside an aggregate such as max()",
                                 quote_for_message(is_column_reference(input) ? input->name : ast.name)));
  }

  // Returns the index of the call's output column.
  size_t add_aggregate(const AggregateFunction& function, const AstNode& ast) {
    Expressions arguments;
    Nodes identity;
    for (const AstNode& operand : ast.operands) {
      const bool counts_rows = operand.construct == AstKind::star && ast.name == "count" && !ast.distinct;
      arguments.push_back(counts_rows ? builder().make_boolean(true) : input_binder_.bind(operand));
      identity.push_back(&builder().get_node(arguments.back()));
    }
    const auto [known, is_new] = indices_.try_emplace({&function, ast.distinct, identity}, output_columns.size());
    if (!is_new) return known->second;
    try {
      builder().set_label(ast.source);
      aggregates.push_back(builder().make_aggregate(ast.name, std::move(arguments), ast.distinct));
    } catch (const UsageError& error) {
      throw_error(ast, error.what());
    }
    return add_column(
        output_columns.emplace_back(create_column({std::string(ast.source), aggregates.back().type, true})));
  }

  const GroupKeys& keys_;
  Schema key_fields_;
  ColumnBinder& input_binder_;
  std::map<std::tuple<const AggregateFunction*, bool, Nodes>, size_t> indices_;
};

// Returns the input columns that a merge needs in order to bind the same query. Positions in `groups` may need all.
BoundColumns get_columns_for_merge(const AggregateNode& aggregate, std::string_view groups, const BoundColumns& input) {
  ColumnIdSet used_ids;
  for (const ExpressionPtr& key : aggregate.keys) collect_columns(key, used_ids);
  for (const BoundAggregate& call : aggregate.aggregates) {
    for (const ExpressionPtr& argument : call.arguments) collect_columns(argument, used_ids);
  }
  BoundColumns used = input;
  std::erase_if(used, [&](const BoundColumn& column) { return !used_ids.contains(column.id); });
  try {
    ExpressionBuilder builder;
    const bool binds_equally =
        std::ranges::equal(bind_group_keys(groups, used, builder).expressions, aggregate.keys, is_same_expression);
    return binds_equally ? used : input;
  } catch (const UsageError&) {
    return input;
  }
}

std::string format_input_types(const BoundColumns& columns) {
  std::vector<std::string> declarations;
  for (const BoundColumn& column : columns) {
    std::string& declaration = declarations.emplace_back(quote_identifier(column.field.name));
    if (column.field.type != kUntypedTextType) declaration += " " + format_type_losslessly(column.field.type);
  }
  return join_strings(declarations, ",");
}

Schema parse_input_types(std::string_view list) {
  Schema schema;
  for (const std::string_view declaration : split_list(list)) {
    const size_t name_size = get_quoted_identifier_size(declaration);
    const std::string_view type = trim_text(declaration.substr(name_size));
    schema.push_back({unquote_identifier(declaration.substr(0, name_size)),
                      type.empty() ? kUntypedTextType : parse_type(type, TypeSyntax::lossless)});
  }
  return schema;
}

bool has_lenient_scan(const PlanNode& node) {
  const auto* scan = node.get_if<ScanNode>();
  return scan != nullptr
             ? scan->input.read.lenient
             : std::ranges::any_of(node.inputs, [](const PlanPtr& input) { return has_lenient_scan(*input); });
}

// For --merge, checks that the input holds the states of the same query.
PartialHeader get_partial_header(const GroupOptions& options, const PlanNode& input) {
  PartialHeader expected{remove_spacing(options.groups), remove_spacing(options.items), "", has_lenient_scan(input)};
  if (!options.reads_partial) return expected;
  PartialHeader found = parse_state_column_name(input.columns.back().field.name);
  if (found.groups != expected.groups || found.items != expected.items) {
    throw UsageError(format_text("--merge needs the same -g and -a as --partial had: spaces aside, -g {} -a {}",
                                 quote_for_message(found.groups), quote_for_message(found.items)));
  }
  return found;
}

}  // namespace

PlanBuilder& PlanBuilder::aggregate(const GroupOptions& options) {
  PartialHeader header = get_partial_header(options, *plan_);
  const BoundColumns input =
      options.reads_partial ? create_columns(parse_input_types(header.input_types)) : plan_->columns;
  ExpressionBuilder builder;
  const GroupKeys keys = bind_group_keys(options.groups, input, builder);

  const std::string_view items =
      trim_text(options.items).empty() ? "count(*) as count" : std::string_view(options.items);
  ColumnBinder input_binder(builder, input, items);
  const Schema input_fields = get_schema(input);
  for (size_t i = 0; i < keys.items.size(); ++i) {
    const std::optional<std::string>& alias = keys.items[i].alias;
    if (alias && !find_column(input_fields, *alias)) input_binder.define_name(*alias, keys.expressions[i]);
  }
  GroupResultBinder result_binder(builder, keys, input_binder, items);
  ProjectNode results{make_column_references(keys.columns)};
  BoundColumns result_columns = keys.columns;
  for (const Item& item : parse_items(items)) {
    NamedExpression result = result_binder.bind_item(item);
    results.expressions.push_back(std::move(result.expression));
    result_columns.push_back(create_column(std::move(result.field)));
  }

  AggregateNode aggregate{keys.expressions, std::move(result_binder.aggregates)};
  if (keys.sets) {
    if (options.reads_partial || options.writes_partial) {
      throw UsageError("--partial and --merge do not take ROLLUP, CUBE or GROUPING SETS");
    }
    plan_ = keys.sets->plan_aggregation(plan_, std::move(aggregate), result_binder.output_columns);
    return add_node(std::move(results), std::move(result_columns));
  }
  if (options.reads_partial) {
    aggregate.phase = options.writes_partial ? AggregatePhase::combine : AggregatePhase::merge;
    aggregate.original_input = input;
    aggregate.is_lenient = header.is_lenient;
  } else if (options.writes_partial) {
    aggregate.phase = AggregatePhase::partial;
    header.input_types = format_input_types(get_columns_for_merge(aggregate, options.groups, input));
  }
  if (!options.writes_partial) {
    return add_node(std::move(aggregate), std::move(result_binder.output_columns))
        .add_node(std::move(results), std::move(result_columns));
  }
  Schema fields;
  for (const BoundColumn& key : keys.columns) fields.push_back({key.field.name});
  fields.push_back({format_state_column_name(header)});
  return add_node(std::move(aggregate), create_columns(fields));
}

}  // namespace hiveless
