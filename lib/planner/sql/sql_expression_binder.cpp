#include "planner/sql/sql_expression_binder.hpp"

#include <algorithm>
#include <utility>

#include "catalog/partition_name.hpp"
#include "common/format.hpp"
#include "functions/aggregate/registry.hpp"
#include "functions/operators/decimal_precision.hpp"
#include "functions/registry.hpp"
#include "functions/window_functions.hpp"
#include "io/directory.hpp"
#include "planner/sql/aggregation.hpp"
#include "types/text.hpp"

namespace hiveless::sql {
namespace {

constexpr size_t kLevelsPerMacro = 8;

bool is_star(const AstNode& ast) { return ast.construct == AstKind::star; }

bool is_row(const AstNode& ast) {
  return ast.construct == AstKind::tuple || (ast.construct == AstKind::call && ast.name == "struct");
}

ExpressionPtr bind_macro_body(StatementBinder& statement, const Schema& parameters, Expressions arguments,
                              const AstNode& body) {
  std::vector<ScopeColumn> columns;
  for (size_t i = 0; i < parameters.size(); ++i) {
    columns.push_back({parameters[i].name, statement.get_semantics().make_cast(arguments[i], parameters[i].type)});
  }
  Relation input{nullptr, Scope(std::move(columns))};
  return SqlExpressionBinder(statement, {}, input).bind_value(body);
}

// Replaces a path literal by that of the last ADD FILE with the same file name, if there is one.
void resolve_added_file(StatementBinder& statement, ExpressionPtr& path) {
  if (path->kind != ExpressionKind::string_literal) return;
  const std::string file_name(base_name(path->name));
  for (const std::string& added_path : statement.get_options().added_files) {
    if (base_name(added_path) == file_name) path = statement.get_builder().make_string(absolute_path(added_path));
  }
}

// Whether `ast` has no aggregate, window or subquery, so that binding it changes no plan.
bool is_row_expression(const AstNode& ast) {
  return !ast.subquery && ast.construct != AstKind::window_call && !is_aggregate_call(ast) &&
         std::ranges::all_of(ast.operands, is_row_expression);
}

}  // namespace

bool contains_subquery(const AstNode& ast) {
  return ast.subquery != nullptr || std::ranges::any_of(ast.operands, contains_subquery);
}

bool is_aggregate_call(const AstNode& ast) {
  return ast.construct == AstKind::call && find_aggregate(ast.name) != nullptr;
}

void check_macro(StatementBinder& statement, const ast::CreateMacro& macro) {
  const Schema parameters = Macro(macro).parameters;
  bind_macro_body(statement, parameters, make_column_references(create_columns(parameters)), macro.body);
}

SqlExpressionBinder::SqlExpressionBinder(StatementBinder& statement, Environment environment, Relation& input,
                                         const Aggregation* aggregation)
    : ExpressionBinder(statement.get_builder(), {}),
      statement_(statement),
      environment_(environment),
      input_(input),
      aggregation_(aggregation) {}

void SqlExpressionBinder::allow_aliases(AliasLookup lookup, AliasPriority priority) {
  find_alias_ = std::move(lookup);
  alias_priority_ = priority;
}

ExpressionPtr SqlExpressionBinder::bind_value(const AstNode& ast) {
  const StatementBinder::NestingGuard guard(statement_, ast.height, ast.source);
  return apply_grouping(bind(ast), ast.source);
}

ExpressionPtr SqlExpressionBinder::bind_predicate(const AstNode& ast) {
  const ExpressionPtr value = bind_value(ast);
  return run_at(ast.source, [&] { return statement_.get_semantics().make_condition(value); });
}

Expressions SqlExpressionBinder::bind_arguments(const AstNode& call) {
  const StatementBinder::NestingGuard guard(statement_, 1, call.source);
  Expressions arguments;
  for (const AstNode& operand : call.operands) {
    if (!is_star(operand)) {
      arguments.push_back(bind(operand));
      continue;
    }
    for (const ScopeColumn* column : input_.scope.expand_star(operand)) arguments.push_back(column->value);
  }
  return arguments;
}

SortKey SqlExpressionBinder::make_sort_key(ExpressionPtr expression, const OrderItem& item) const {
  const bool is_descending = item.descending.value_or(false);
  return {std::move(expression), is_descending,
          item.nulls_first.value_or(is_descending == statement_.get_options().hive.sorts_nulls_last)};
}

ExpressionPtr SqlExpressionBinder::apply_grouping(const ExpressionPtr& expression, std::string_view source) const {
  if (aggregation_ == nullptr) return expression;
  return aggregation_->replace_keys(expression, [&](const BoundExpression& column) {
    const auto reference = column_sources_.find(column.column_id);
    throw_at(reference == column_sources_.end() ? source : reference->second,
             format_text("column {} must be in GROUP BY or inside an aggregate", quote_for_message(column.name)));
  });
}

ExpressionPtr SqlExpressionBinder::resolve(const AstNode& ast) {
  return run_at(ast.source, [&] { return resolve_special(ast); });
}

ExpressionPtr SqlExpressionBinder::resolve_special(const AstNode& ast) {
  if (ast.construct == AstKind::column) return resolve_column(ast);
  if (ExpressionPtr key = try_bind_group_key(ast)) return key;
  if (ast.subquery) return resolve_subquery(ast);
  if (ast.construct == AstKind::window_call) return resolve_window(ast, *ast.window);
  if (ast.construct == AstKind::in || ast.construct == AstKind::comparison) {
    return std::ranges::all_of(ast.operands, is_row) ? resolve_row_comparison(ast) : nullptr;
  }
  if (ast.construct != AstKind::call) return nullptr;
  if (const Macro* macro = statement_.get_macros().find_macro(ast.name)) return expand_macro(*macro, ast);
  if (is_aggregate_call(ast)) return resolve_aggregate(ast);
  if (is_nondeterministic_function(ast.name)) statement_.mark_unrepeatable();
  if (ast.name == "grouping") return resolve_grouping_call(ast);
  // As in Hive, lag and lead within the arguments of a window call use that call's window.
  if (enclosing_window_ != nullptr && has_name("lag lead", ast.name)) {
    return resolve_window(ast, {enclosing_window_->partition_by, enclosing_window_->order_by});
  }
  if (find_window_function(ast.name) != nullptr) throw UsageError(format_text("{}() needs OVER", ast.name));
  if (std::ranges::none_of(ast.operands, is_star)) return nullptr;
  Expressions arguments = bind_arguments(ast);
  builder().set_label(ast.source);
  return build(ast, std::move(arguments));
}

ExpressionPtr SqlExpressionBinder::build(const AstNode& ast, Expressions operands) {
  HiveSemantics& semantics = statement_.get_semantics();
  if (ast.distinct) throw UsageError("only an aggregate takes DISTINCT");
  if (ast.construct == AstKind::typed_string) return semantics.make_time_literal(ast.name, ast.operands[0].name);
  if (ast.construct == AstKind::interval) return semantics.make_interval(operands[0], ast.name);
  if (ast.construct == AstKind::cast || is_cast_call(ast)) {
    return semantics.make_cast(operands[0], parse_type(ast.name));
  }
  if (ast.construct == AstKind::call && ast.name == "in_file" && operands.size() == 2) {
    resolve_added_file(statement_, operands[1]);
  }
  // As in Hive's partition pruning, the key of the default partition both is NULL and equals the partition's name.
  if (ast.construct == AstKind::call && has_name("isnull isnotnull", ast.name) && operands.size() == 1 &&
      statement_.is_partition_key(*operands[0]) && operands[0]->type.id == TypeId::string) {
    operands[0] = semantics.make(ExpressionKind::call, "nullif",
                                 {operands[0], builder().make_string(std::string(kDefaultPartition))});
  }
  const auto names_default_partition = [](const ExpressionPtr& operand) {
    return operand->kind == ExpressionKind::string_literal && operand->name == kDefaultPartition;
  };
  if ((ast.construct == AstKind::comparison || ast.construct == AstKind::in) &&
      std::ranges::any_of(operands, names_default_partition)) {
    for (ExpressionPtr& operand : operands) {
      if (!statement_.is_partition_key(*operand)) continue;
      operand = builder().make_call("coalesce", {semantics.make_cast(operand, kStringType),
                                                 builder().make_string(std::string(kDefaultPartition))});
    }
  }
  if (const std::optional<ExpressionKind> kind = get_expression_kind(ast.construct)) {
    return semantics.make(*kind, ast.name, std::move(operands));
  }
  if (is_star(ast)) throw UsageError("* is allowed only in the select list and as an argument");
  return ExpressionBinder::build(ast, std::move(operands));
}

bool SqlExpressionBinder::names_ungrouped_column(const AstNode& ast) const {
  if (ast.construct != AstKind::column) {
    return std::ranges::any_of(ast.operands, [&](const AstNode& operand) { return names_ungrouped_column(operand); });
  }
  return std::ranges::any_of(input_.scope.find_columns(ast.name_parts),
                             [&](const ScopeColumn* column) { return !aggregation_->is_key(column->value); });
}

// In `SELECT f(x) AS x ... GROUP BY f(x) HAVING f(x) = 1`, the last f(x) is the key, and not f of the alias.
ExpressionPtr SqlExpressionBinder::try_bind_group_key(const AstNode& ast) {
  if (aggregation_ == nullptr || !find_alias_ || alias_priority_ != AliasPriority::column_first ||
      !is_row_expression(ast) || !names_ungrouped_column(ast)) {
    return nullptr;
  }
  SqlExpressionBinder binder(statement_, environment_, input_, aggregation_);
  try {
    ExpressionPtr value = binder.bind(ast);
    return aggregation_->is_key(value) ? value : nullptr;
  } catch (const UsageError&) {
    return nullptr;  // it may be valid with aliases
  }
}

ExpressionPtr SqlExpressionBinder::resolve_column(const AstNode& name) {
  const auto find_visible_column = [&](const AstNode& column) -> ExpressionPtr {
    if (ExpressionPtr value = find_own_column(column)) return value;
    for (SqlExpressionBinder* outer = environment_.outer; outer != nullptr; outer = outer->environment_.outer) {
      const ExpressionPtr value = outer->find_own_column(column);
      if (value) return outer->export_to_subquery(value, column.source);
    }
    return nullptr;
  };
  if (ExpressionPtr value = find_visible_column(name)) return value;
  if (ExpressionPtr field = resolve_field_path(name, find_visible_column)) return field;
  if (aggregation_ != nullptr && is_word(name.name, "grouping__id")) return aggregation_->get_grouping_id();
  input_.scope.throw_unknown_column(name.name_parts, name.source);
}

ExpressionPtr SqlExpressionBinder::find_own_column(const AstNode& name) {
  // After GROUP BY, only the keys count, so a name that several tables have may be unambiguous.
  std::vector<const ScopeColumn*> usable_columns = input_.scope.find_columns(name.name_parts);
  if (aggregation_ != nullptr) {
    std::erase_if(usable_columns, [&](const ScopeColumn* column) { return !aggregation_->is_key(column->value); });
  }
  const bool is_resolved = usable_columns.size() == 1;
  if (find_alias_ && name.name_parts.size() == 1 && (alias_priority_ == AliasPriority::alias_first || !is_resolved)) {
    if (ExpressionPtr value = find_alias_(name)) return value;
  }
  if (is_resolved) return usable_columns[0]->value;
  const ScopeColumn* column = input_.scope.find_column(name.name_parts, name.source);
  if (column == nullptr) return nullptr;
  if (aggregation_ != nullptr) column_sources_[column->value->column_id] = name.source;
  return column->value;
}

ExpressionPtr SqlExpressionBinder::export_to_subquery(const ExpressionPtr& expression, std::string_view source) {
  ExpressionPtr exported = apply_grouping(expression, source);
  collect_columns(exported, exported_columns_);
  return exported;
}

ExpressionPtr SqlExpressionBinder::resolve_aggregate(const AstNode& call) {
  if (ExpressionPtr result = aggregation_ != nullptr ? aggregation_->find_result(call) : nullptr) return result;
  if (SqlExpressionBinder* outer = environment_.outer; outer != nullptr && outer->aggregation_ != nullptr) {
    if (const ExpressionPtr result = outer->aggregation_->find_result(call)) {
      return outer->export_to_subquery(result, call.source);
    }
  }
  throw UsageError(format_text(
      "the aggregate {} is allowed only in SELECT, HAVING and ORDER BY, and not inside another aggregate", call.name));
}

ExpressionPtr SqlExpressionBinder::resolve_grouping_call(const AstNode& call) {
  if (aggregation_ == nullptr || call.operands.empty()) throw UsageError("grouping() takes keys of a GROUP BY");
  const Expressions arguments = bind_arguments(call);
  builder().set_label(call.source);
  return aggregation_->make_grouping_call(arguments);
}

// (a, b) = (c, d), (a, b) <> (c, d) and (a, b) IN ((c, d), ...)
ExpressionPtr SqlExpressionBinder::resolve_row_comparison(const AstNode& ast) {
  const bool is_inequality = ast.name == "<>" || ast.name == "!=";
  if (ast.construct == AstKind::comparison && !is_inequality && !has_name("= == <=>", ast.name)) return nullptr;
  HiveSemantics& semantics = statement_.get_semantics();
  const Expressions subject = bind_arguments(ast.operands[0]);
  Expressions alternatives;
  for (const AstNode& row : std::span(ast.operands).subspan(1)) {
    Expressions values = bind_arguments(row);
    if (values.size() != subject.size() || values.empty()) {
      throw_at(row.source, format_text("expected {} values, found {}", subject.size(), values.size()));
    }
    builder().set_label(ast.source);
    for (size_t i = 0; i < values.size(); ++i) {
      values[i] = semantics.make(ExpressionKind::comparison, ast.name == "<=>" ? "<=>" : "=", {subject[i], values[i]});
    }
    alternatives.push_back(builder().make_conjunction(std::move(values)));
  }
  const ExpressionPtr matches = alternatives.size() == 1
                                    ? alternatives[0]
                                    : builder().make(ExpressionKind::logical_or, "", std::move(alternatives));
  return is_inequality ? make_negation(builder(), matches) : matches;
}

ExpressionPtr SqlExpressionBinder::expand_macro(const Macro& macro, const AstNode& call) {
  const StatementBinder::NestingGuard guard(statement_, kLevelsPerMacro, call.source);
  statement_.count_expansion(call.source);
  Expressions arguments = bind_arguments(call);
  if (arguments.size() != macro.parameters.size()) {
    throw UsageError(format_text("the macro {} takes {} arguments, not {}", quote_for_message(call.name),
                                 macro.parameters.size(), arguments.size()));
  }
  try {
    return bind_macro_body(statement_, macro.parameters, std::move(arguments), macro.body);
  } catch (const SourceError& error) {
    throw_at(call.source, error.get_cause());
  }
}

}  // namespace hiveless::sql
