#include "planner/sql/aggregation.hpp"

#include <algorithm>

#include "common/format.hpp"

namespace hiveless::sql {

void collect_aggregate_calls(const AstNode& ast, std::vector<const AstNode*>& calls) {
  if (is_aggregate_call(ast)) return calls.push_back(&ast);
  for (const AstNode& operand : ast.operands) collect_aggregate_calls(operand, calls);
  if (ast.construct != AstKind::window_call) return;
  for (const AstNode& key : ast.window->partition_by) collect_aggregate_calls(key, calls);
  for (const OrderItem& key : ast.window->order_by) collect_aggregate_calls(key.syntax, calls);
}

void collect_correlated_aggregate_calls(const AstNode& ast, std::vector<const AstNode*>& calls) {
  if (is_aggregate_call(ast)) return;
  for (const AstNode& operand : ast.operands) collect_correlated_aggregate_calls(operand, calls);
  const auto* select = ast.subquery ? std::get_if<ast::Select>(&ast.subquery->body) : nullptr;
  if (select != nullptr && select->where) collect_aggregate_calls(*select->where, calls);
}

Aggregation::Aggregation(StatementBinder& statement, Expressions keys, std::span<const ast::GroupingSet> sets)
    : statement_(statement), node_{std::move(keys), {}} {
  for (const ExpressionPtr& key : node_.keys) {
    key_indices_.add_expression(key, columns_.size());
    // In a + b + c, the sum a + b appears without its range check.
    if (key->kind == ExpressionKind::call && key->name == "checked_cast" && key->operands[0]->type == kIntegerType) {
      key_indices_.add_expression(key->operands[0], columns_.size());
    }
    columns_.push_back(create_result_column(key, key->label));
  }
  if (!sets.empty()) grouping_sets_.emplace(statement.get_builder(), sets, node_.keys.size());
}

void Aggregation::add_call(const AstNode& call, SqlExpressionBinder& binder) {
  const StatementBinder::NestingGuard guard(statement_, call.height, call.source);
  const auto is_star_operand = [](const AstNode& operand) { return operand.construct == AstKind::star; };
  const bool counts_rows =
      call.name == "count" && !call.distinct && std::ranges::all_of(call.operands, is_star_operand);
  Expressions arguments =
      counts_rows ? Expressions{statement_.get_builder().make_boolean(true)} : binder.bind_arguments(call);
  statement_.get_builder().set_label(call.source);
  results_[&call] = run_at(call.source, [&] {
    return statement_.get_semantics().make_aggregate(
        call.name, std::move(arguments), call.distinct,
        [&](BoundAggregate part) { return add_aggregate(std::move(part)); });
  });
}

ExpressionPtr Aggregation::add_aggregate(BoundAggregate aggregate) {
  size_t hash = 0;
  for (const ExpressionPtr& argument : aggregate.arguments) hash += hash_expression(*argument);
  for (auto [entry, end] = aggregate_indices_.equal_range(hash); entry != end; ++entry) {
    const BoundAggregate& known = node_.aggregates[entry->second];
    if (known.name == aggregate.name && known.is_distinct == aggregate.is_distinct &&
        std::ranges::equal(known.arguments, aggregate.arguments, is_same_expression)) {
      return make_column_reference(columns_[node_.keys.size() + entry->second]);
    }
  }
  aggregate_indices_.emplace(hash, node_.aggregates.size());
  columns_.push_back(create_column({aggregate.label, aggregate.type}));
  node_.aggregates.push_back(std::move(aggregate));
  return make_column_reference(columns_.back());
}

PlanPtr Aggregation::plan_aggregation(PlanPtr input) {
  input_ids_ = get_column_ids(input->columns);
  if (grouping_sets_) return grouping_sets_->plan_aggregation(std::move(input), node_, columns_);
  if (columns_.empty()) {
    add_aggregate(
        statement_.get_builder().make_aggregate("count", {statement_.get_builder().make_boolean(true)}, false));
  }
  return make_plan(node_, {std::move(input)}, columns_);
}

ExpressionPtr Aggregation::find_result(const AstNode& call) const {
  const auto result = results_.find(&call);
  return result == results_.end() ? nullptr : result->second;
}

std::optional<size_t> Aggregation::find_key(const ExpressionPtr& expression) const {
  return key_indices_.find_index(expression);
}

ExpressionPtr Aggregation::replace_keys(const ExpressionPtr& expression,
                                        const std::function<void(const BoundExpression&)>& throw_ungrouped) const {
  return replace_subexpressions(expression, [&](const ExpressionPtr& current) -> ExpressionPtr {
    if (current->kind == ExpressionKind::null_literal) return current;
    // A constant operand stays as it is, because some functions require a literal.
    if (const std::optional<size_t> index = find_key(current);
        index && (current == expression || !reads_no_column(current))) {
      const ExpressionPtr key = make_column_reference(columns_[*index]);
      return key->type == current->type ? key : statement_.get_builder().make_cast(key, current->type);
    }
    if (is_column_reference(current) && input_ids_.contains(current->column_id)) throw_ungrouped(*current);
    return nullptr;
  });
}

ExpressionPtr Aggregation::get_grouping_id() const {
  return grouping_sets_ ? grouping_sets_->get_grouping_id() : make_bigint(statement_.get_builder(), 0);
}

ExpressionPtr Aggregation::make_grouping_call(const Expressions& arguments) const {
  std::vector<size_t> indices;
  for (const ExpressionPtr& argument : arguments) {
    std::optional<size_t> index = find_key(argument);
    // An alias has already been replaced by the key's output column.
    for (size_t i = 0; !index && i < node_.keys.size(); ++i) {
      if (is_column_reference(argument) && argument->column_id == columns_[i].id) index = i;
    }
    if (!index) throw UsageError(format_text("{} is not a key of GROUP BY", quote_for_message(argument->label)));
    indices.push_back(*index);
  }
  return grouping_sets_ ? grouping_sets_->make_grouping_call(indices) : get_grouping_id();
}

}  // namespace hiveless::sql
