// Binds the expressions of one query block. Subqueries and windows add operations to the block's plan.
#pragma once

#include "expression/expression_binder.hpp"
#include "planner/sql/statement_binder.hpp"
#include "planner/sql/subquery_planner.hpp"

namespace hiveless::sql {

class Aggregation;

bool contains_subquery(const AstNode& ast);
bool is_aggregate_call(const AstNode& ast);

// Which meaning a name has if it is both an alias of the select list and a column.
enum class AliasPriority : uint8_t {
  column_first,  // the alias only where the column is neither a key of GROUP BY nor within one
  alias_first,
};

// Returns the value of the select item that an unqualified name refers to, or null.
using AliasLookup = std::function<ExpressionPtr(const AstNode& name)>;

class SqlExpressionBinder final : public ExpressionBinder {
 public:
  // Names refer to `input.scope`, and the expressions are evaluated on the rows of `input.plan`. That is the output of
  // `aggregation` if one is given, and null where there are no rows for a subquery to join.
  SqlExpressionBinder(StatementBinder& statement, Environment environment, Relation& input,
                      const Aggregation* aggregation = nullptr);

  void allow_aliases(AliasLookup lookup, AliasPriority priority);
  void allow_windows() { allows_windows_ = true; }

  ExpressionPtr bind_value(const AstNode& ast);
  ExpressionPtr bind_predicate(const AstNode& ast);
  // Returns the operands of a call, with * expanded.
  Expressions bind_arguments(const AstNode& call);
  SortKey make_sort_key(ExpressionPtr expression, const OrderItem& item) const;
  // Removes the rows for which `condition` is not true.
  void apply_filter(const AstNode& condition);
  // Returns `expression`, which reads the columns of the scope, in terms of the aggregation's output.
  ExpressionPtr apply_grouping(const ExpressionPtr& expression, std::string_view source) const;

 private:
  ExpressionPtr resolve(const AstNode& ast) override;
  ExpressionPtr build(const AstNode& ast, Expressions operands) override;

  ExpressionPtr resolve_special(const AstNode& ast);
  bool names_ungrouped_column(const AstNode& ast) const;
  ExpressionPtr try_bind_group_key(const AstNode& ast);
  ExpressionPtr resolve_column(const AstNode& name);
  ExpressionPtr find_own_column(const AstNode& name);
  ExpressionPtr resolve_aggregate(const AstNode& call);
  ExpressionPtr resolve_grouping_call(const AstNode& call);
  ExpressionPtr resolve_row_comparison(const AstNode& ast);
  ExpressionPtr resolve_window(const AstNode& call, const ast::Window& window);
  ExpressionPtr expand_macro(const Macro& macro, const AstNode& call);
  // Returns `expression` as a subquery reads it.
  ExpressionPtr export_to_subquery(const ExpressionPtr& expression, std::string_view source);

  ExpressionPtr resolve_subquery(const AstNode& ast);
  void apply_subquery_filter(const AstNode& conjunct);
  QuantifiedComparison bind_quantified_comparison(const AstNode& ast);
  // `column_count` is the number of columns that the subquery must have, or 0 for any.
  SubqueryPlanner bind_subquery(const AstNode& ast, size_t column_count);

  StatementBinder& statement_;
  Environment environment_;
  Relation& input_;
  const Aggregation* aggregation_;
  AliasLookup find_alias_;
  AliasPriority alias_priority_ = AliasPriority::column_first;
  bool allows_windows_ = false;
  const ast::Window* enclosing_window_ = nullptr;  // while the arguments of a window call are bound
  size_t subquery_count_ = 0;

  std::unordered_map<ColumnId, std::string_view> column_sources_;  // the latest reference to each column
  ColumnIdSet exported_columns_;                                   // to the subquery that is being bound
};

// Throws SourceError if the body of the macro is invalid.
void check_macro(StatementBinder& statement, const ast::CreateMacro& macro);

}  // namespace hiveless::sql
