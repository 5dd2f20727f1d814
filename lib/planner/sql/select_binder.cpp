// The clauses of a SELECT after FROM, in the order of their evaluation.
#include <algorithm>

#include "common/format.hpp"
#include "planner/sql/aggregation.hpp"
#include "planner/sql/select_list.hpp"

namespace hiveless::sql {
namespace {

class SelectBinder {
 public:
  SelectBinder(StatementBinder& statement, Environment environment, const ast::Select& select, const ast::Query& query,
               Relation input)
      : statement_(statement),
        environment_(environment),
        select_(select),
        query_(query),
        input_(std::move(input)),
        list_(statement, select.items, input_.scope) {}

  Relation bind() {
    if (select_.where) create_binder()->apply_filter(*select_.where);
    bind_aggregation();
    values_.assign(list_.get_items().size(), nullptr);
    item_binder_ = create_binder();
    if (select_.having) create_binder(AliasPriority::column_first)->apply_filter(*select_.having);

    item_binder_->allow_windows();
    // As in Hive, HAVING makes the aliases visible in the select list.
    if (select_.having) {
      item_binder_->allow_aliases([this](const AstNode& name) { return find_bound_item(name); },
                                  AliasPriority::column_first);
    }
    for (size_t i = 0; i < values_.size(); ++i) bind_item(i);
    std::vector<SortKey> sort_keys = bind_sort_keys();
    if (select_.qualify) {
      const auto binder = create_binder(AliasPriority::column_first);
      binder->allow_windows();
      binder->apply_filter(*select_.qualify);
    }
    return plan_output(std::move(sort_keys));
  }

 private:
  std::unique_ptr<SqlExpressionBinder> create_binder(std::optional<AliasPriority> priority = std::nullopt) {
    auto binder = std::make_unique<SqlExpressionBinder>(statement_, environment_, input_, aggregation_.get());
    if (priority) binder->allow_aliases([this](const AstNode& name) { return bind_alias(name); }, *priority);
    return binder;
  }

  // Binds the item with the current `item_binder_`, once.
  ExpressionPtr bind_item(size_t index) {
    const OutputItem& item = list_.get_items()[index];
    if (!values_[index]) {
      values_[index] = item.ast != nullptr ? item_binder_->bind_value(*item.ast)
                                           : item_binder_->apply_grouping(item.column->value, item.source);
    }
    return values_[index];
  }

  ExpressionPtr bind_alias(const AstNode& name) {
    ExpressionPtr value;
    for (const size_t index : list_.find_items(name.name)) {
      if (value && !is_same_expression(value, bind_item(index))) {
        throw_at(name.source, format_text("{} is ambiguous: two items of the select list have this name",
                                          quote_for_message(name.name)));
      }
      value = bind_item(index);
    }
    return value;
  }

  // Returns null unless one item has the name, and it is already bound.
  ExpressionPtr find_bound_item(const AstNode& name) const {
    const auto& indices = list_.find_items(name.name);
    return indices.size() == 1 ? values_[indices[0]] : nullptr;
  }

  // The expressions that are evaluated after aggregation, those of the select list first.
  std::vector<const AstNode*> list_output_expressions() const {
    std::vector<const AstNode*> expressions;
    for (const ast::SelectItem& item : select_.items) expressions.push_back(&item.expression);
    if (select_.having) expressions.push_back(&*select_.having);
    if (select_.qualify) expressions.push_back(&*select_.qualify);
    for (const OrderItem& item : query_.order_by) expressions.push_back(&item.syntax);
    for (const OrderItem& item : query_.sort_by) expressions.push_back(&item.syntax);
    for (const AstNode& key : query_.distribute_by) expressions.push_back(&key);
    return expressions;
  }

  void bind_aggregation() {
    const std::vector<const AstNode*> expressions = list_output_expressions();
    std::vector<const AstNode*> calls;
    for (const AstNode* expression : expressions) collect_aggregate_calls(*expression, calls);
    if (calls.empty() && !select_.group_by && !select_.having) return;
    for (const AstNode* expression : expressions) collect_correlated_aggregate_calls(*expression, calls);

    values_.assign(list_.get_items().size(), nullptr);
    item_binder_ = create_binder();
    const auto binder = create_binder(AliasPriority::column_first);
    Expressions keys;
    std::span<const ast::GroupingSet> sets;
    if (select_.group_by) {
      for (const AstNode& key : select_.group_by->keys) keys.push_back(bind_group_key(key, *binder));
      sets = select_.group_by->sets;
    }
    auto aggregation = std::make_unique<Aggregation>(statement_, std::move(keys), sets);
    for (const AstNode* call : calls) aggregation->add_call(*call, is_in_select_list(*call) ? *item_binder_ : *binder);
    input_.plan = aggregation->plan_aggregation(input_.plan);
    aggregation_ = std::move(aggregation);
  }

  bool is_in_select_list(const AstNode& ast) const {
    const std::string_view last = select_.items.back().expression.source;
    return std::less<>()(ast.source.data(), last.data() + last.size());
  }

  // By default Hive groups by the constant, not by position. That gives the same rows wherever it accepts the query.
  ExpressionPtr bind_group_key(const AstNode& key, SqlExpressionBinder& binder) {
    const std::optional<size_t> index = SelectList::parse_position(key);
    if (!index || *index >= values_.size()) return binder.bind_value(key);
    std::vector<const AstNode*> calls;
    if (const AstNode* item = list_.get_items()[*index].ast) collect_aggregate_calls(*item, calls);
    return calls.empty() ? bind_item(*index) : binder.bind_value(key);
  }

  // All rows go to one reducer, so DISTRIBUTE BY has no effect and SORT BY sorts all of them.
  std::vector<SortKey> bind_sort_keys() {
    const auto binder = create_binder(AliasPriority::alias_first);
    binder->allow_windows();
    for (const AstNode& key : query_.distribute_by) binder->bind_value(key);
    std::vector<SortKey> keys;
    for (const OrderItem& item : get_order_items()) {
      const std::optional<size_t> index =
          statement_.get_options().orders_by_position ? SelectList::parse_position(item.syntax) : std::nullopt;
      if (index && *index >= values_.size()) {
        throw_at(item.syntax.source,
                 format_text("no column {}: positions run from 1 to {}", item.syntax.name, values_.size()));
      }
      keys.push_back(binder->make_sort_key(index ? values_[*index] : binder->bind_value(item.syntax), item));
    }
    return keys;
  }

  const std::vector<OrderItem>& get_order_items() const {
    return query_.order_by.empty() ? query_.sort_by : query_.order_by;
  }

  Relation plan_output(std::vector<SortKey> sort_keys) {
    ProjectionBuilder projection;
    BoundColumns columns;
    std::vector<ScopeColumn> names;
    for (size_t i = 0; i < values_.size(); ++i) {
      columns.push_back(projection.add_column(values_[i], list_.get_items()[i].name));
      names.push_back(make_scope_column(columns.back(), values_[i]));
      names.back().table = list_.get_items()[i].table;
    }
    if (!sort_keys.empty()) move_above_projection(sort_keys, columns, projection);
    PlanPtr plan = std::move(projection).build(input_.plan);
    if (select_.distinct) plan = make_plan(DistinctNode{make_column_references(columns)}, {plan});
    if (!sort_keys.empty()) plan = make_plan(SortNode{std::move(sort_keys)}, {plan});
    if (query_.limit) plan = make_plan(LimitNode{*query_.limit, query_.offset}, {plan});
    if (plan->columns.size() > columns.size()) plan = make_column_projection(plan, std::move(columns));
    return {std::move(plan), Scope(std::move(names))};
  }

  // Rewrites the keys to read the select list's `columns`, and adds any other columns that they need to `projection`.
  void move_above_projection(std::vector<SortKey>& keys, const BoundColumns& columns,
                             ProjectionBuilder& projection) const {
    ExpressionIndex item_indices;
    for (size_t i = 0; i < values_.size(); ++i) item_indices.add_expression(values_[i], i);
    const ColumnIdSet input_ids = get_column_ids(input_.plan->columns);
    for (size_t i = 0; i < keys.size(); ++i) {
      const ExpressionPtr key = keys[i].expression;
      keys[i].expression = replace_subexpressions(key, [&](const ExpressionPtr& current) -> ExpressionPtr {
        const std::optional<size_t> index = item_indices.find_index(current);
        if (index && (current == key || !reads_no_column(current))) return make_column_reference(columns[*index]);
        if (!is_column_reference(current) || !input_ids.contains(current->column_id)) return nullptr;
        if (select_.distinct) {
          throw_at(get_order_items()[i].syntax.source, "after SELECT DISTINCT, a sort key must be in the select list");
        }
        return make_column_reference(projection.add_column(current, current->name));
      });
    }
  }

  StatementBinder& statement_;
  Environment environment_;
  const ast::Select& select_;
  const ast::Query& query_;
  Relation input_;
  SelectList list_;
  std::unique_ptr<Aggregation> aggregation_;
  // The bound items, or null where they are not yet bound. GROUP BY binds items on the rows before aggregation, after
  // which both members are reset.
  Expressions values_;
  std::unique_ptr<SqlExpressionBinder> item_binder_;
};

}  // namespace

Relation bind_select(StatementBinder& statement, Environment environment, const ast::Select& select,
                     const ast::Query& query, Relation input) {
  return std::make_unique<SelectBinder>(statement, environment, select, query, std::move(input))->bind();
}

}  // namespace hiveless::sql
