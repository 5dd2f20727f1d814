// Turns the queries of one statement into logical plans, with Hive's name resolution. The plans are not optimized.
#pragma once

#include "catalog/warehouse.hpp"
#include "expression/hive_semantics.hpp"
#include "parallel/query_context.hpp"
#include "planner/sql/macros.hpp"
#include "planner/sql/scope.hpp"

namespace hiveless::sql {

struct BindOptions {
  HiveSettings hive{};
  WriterDefaults writer_defaults{};  // its time zone is taken from `hive`
  bool orders_by_position = true;    // hive.orderby.position.alias
  bool has_regex_columns = false;    // hive.support.quoted.identifiers=none
  bool is_strict = false;            // tables are not read leniently
  std::string rejects_path{};
  std::vector<std::string> added_files{};  // by ADD FILE
};

class SqlExpressionBinder;
struct CommonTableScope;

// What the enclosing queries provide to a query.
struct Environment {
  CommonTableScope* common_tables = nullptr;
  SqlExpressionBinder* outer = nullptr;  // set inside a subquery in an expression
  std::string_view database{};           // of unqualified table names inside a view
};

// The tables of one WITH clause. Each is bound at its first use, and as in Hive it may read a later one.
struct CommonTableScope {
  std::span<const ast::CommonTable> definitions;
  Environment parent;
  std::unordered_map<std::string_view, size_t> indices{};  // less the definitions that are being bound
  std::vector<Relation> relations{};                       // each plan is null or a MaterializeNode
};

// Methods throw SourceError, or UsageError for a statement that is too large.
class StatementBinder {
 public:
  // Counts nesting across views, macros and common tables, which the parser cannot limit.
  class NestingGuard {
   public:
    NestingGuard(StatementBinder& binder, size_t level_count, std::string_view source);
    ~NestingGuard() { binder_.nesting_ -= level_count_; }

   private:
    StatementBinder& binder_;
    size_t level_count_;
  };

  StatementBinder(Warehouse& warehouse, const MacroRegistry& macros, QueryContext& context, BindOptions options);

  // Pass the final plan of a statement to finalize_plan().
  Relation bind_query(const ast::Query& query, Environment environment = {});
  // Casts the columns to `types`, unless that is empty.
  Relation bind_values(const ast::Values& values, std::span<const LogicalType> types);
  // Like bind_query, but fails if the query reads the view `name`.
  Relation bind_view_definition(const ast::TableName& name, const ast::Query& query);

  // `source` is the FROM clause of all branches. If evaluating it twice could give different rows, their plans share
  // one MaterializeNode, and must be executed as one plan.
  void set_multi_insert_source(const ast::TableReference* source) { multi_insert_source_ = source; }
  bool has_shared_source() const { return shared_source_.plan != nullptr; }
  // Records a nondeterministic call or an input that can be read only once.
  void mark_unrepeatable() { is_repeatable_ = false; }

  // Counts a query block or a macro call, of which views and macros can multiply the number exponentially.
  void count_expansion(std::string_view source);

  bool is_partition_key(const BoundExpression& expression) const {
    return expression.kind == ExpressionKind::column && partition_keys_.contains(expression.column_id);
  }

  ExpressionBuilder& get_builder() { return builder_; }
  HiveSemantics& get_semantics() { return semantics_; }
  const MacroRegistry& get_macros() const { return macros_; }
  const BindOptions& get_options() const { return options_; }

 private:
  Relation bind_query_body(const ast::Query& query, Environment environment);
  Relation bind_set_operation(const ast::SetOperation& operation, Environment environment);

  Relation bind_table_reference(const ast::TableReference& table, Environment environment);
  Relation bind_multi_insert_source(Environment environment);
  Relation bind_named_table(const ast::NamedTable& table, Environment environment);
  std::optional<Relation> bind_common_table(const std::string& name, Environment environment);
  Relation bind_view(const CatalogTable& view, std::string_view source);
  Relation bind_path(const std::string& path, std::string_view source);
  // Makes it an error to read the streams of an earlier plan.
  void close_streams();

  Warehouse& warehouse_;
  const MacroRegistry& macros_;
  QueryContext& context_;
  BindOptions options_;
  ExpressionBuilder builder_;
  HiveSemantics semantics_;

  size_t nesting_ = 0;
  size_t expansion_count_ = 0;
  size_t view_depth_ = 0;
  std::vector<std::string> open_views_;  // those being expanded or defined
  // The materialized rows of each path that can be read only once; null once it is closed.
  std::unordered_map<std::string, PlanPtr> streams_;
  ColumnIdSet partition_keys_;  // of all tables read so far
  bool is_repeatable_ = true;
  const ast::TableReference* multi_insert_source_ = nullptr;
  Relation shared_source_;
  // The views that are computed once for all their uses.
  std::unordered_map<std::string, Relation> shared_views_;
};

// Runs `build`, and reports a UsageError that has no location at `source`.
template <typename Build>
auto run_at(std::string_view source, const Build& build) {
  try {
    return build();
  } catch (const SourceError&) {
    throw;
  } catch (const UsageError& error) {
    throw_at(source, error.what());
  }
}

Relation bind_join(StatementBinder& statement, Environment environment, const ast::Join& join, Relation left,
                   const Relation& right);
// `inputs` are the bound tables of `join`.
Relation bind_unique_join(StatementBinder& statement, Environment environment, const ast::UniqueJoin& join,
                          std::span<Relation> inputs);
// `query` provides ORDER BY, DISTRIBUTE BY, SORT BY and LIMIT. `input` is the bound FROM clause.
Relation bind_select(StatementBinder& statement, Environment environment, const ast::Select& select,
                     const ast::Query& query, Relation input);
void apply_sample(StatementBinder& statement, const ast::TableSample& sample, Relation& table);

}  // namespace hiveless::sql
