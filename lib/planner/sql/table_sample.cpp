// TABLESAMPLE.
#include <algorithm>
#include <cmath>

#include "planner/plan_helpers.hpp"
#include "planner/sql/sql_expression_binder.hpp"

namespace hiveless::sql {
namespace {

// Keeps `count` evenly spaced rows of every `period` rows, starting with the row at `first_index`.
PlanPtr sample_rows(ExpressionBuilder& builder, PlanPtr input, int64_t count, int64_t period, int64_t first_index) {
  const BoundColumn row_number = create_bigint_column("row_number");
  const ExpressionPtr phase =
      builder.make(ExpressionKind::arithmetic, "+*%",
                   {make_column_reference(row_number), builder.make_integer(period - 1 - first_index),
                    builder.make_integer(count), builder.make_integer(period)});
  return add_filter(builder, make_plan(RowNumberNode{}, {std::move(input)}, {row_number}),
                    {make_comparison(builder, "<", phase, builder.make_integer(count))});
}

ExpressionPtr make_bucket_condition(StatementBinder& statement, const ast::TableSample& sample, Relation& table) {
  SqlExpressionBinder binder(statement, {}, table);
  Expressions keys;
  for (const AstNode& key : sample.bucket_keys) keys.push_back(binder.bind_value(key));
  ExpressionBuilder& builder = statement.get_builder();
  const ExpressionPtr bucket_index =
      builder.make(ExpressionKind::arithmetic, "&%",
                   {statement.get_semantics().make(ExpressionKind::call, "hash", std::move(keys)),
                    builder.make_integer(INT32_MAX), builder.make_integer(static_cast<int64_t>(sample.count))});
  return make_comparison(builder, "=", bucket_index, builder.make_integer(static_cast<int64_t>(sample.bucket) - 1));
}

}  // namespace

void apply_sample(StatementBinder& statement, const ast::TableSample& sample, Relation& table) {
  constexpr int64_t kPercentPeriod = 100'000'000;
  ExpressionBuilder& builder = statement.get_builder();
  builder.set_label(sample.source);
  const auto count = static_cast<int64_t>(std::min(sample.count, kUnlimitedRank));
  switch (sample.kind) {
    case ast::TableSample::Kind::rows:
      table.plan = make_plan(LimitNode{sample.count}, {table.plan});
      break;
    case ast::TableSample::Kind::percent:
      table.plan =
          sample_rows(builder, table.plan, std::llround(sample.percent / 100 * kPercentPeriod), kPercentPeriod, 0);
      break;
    case ast::TableSample::Kind::bytes: {
      const auto* scan = table.plan->get_if<ScanNode>();
      if (scan == nullptr) throw_at(sample.source, "TABLESAMPLE with a size needs a stored table or a file");
      CatalogTable stored;
      stored.input = scan->input;
      const int64_t size = std::max<int64_t>(static_cast<int64_t>(Warehouse::get_table_size(stored)), 1);
      table.plan = sample_rows(builder, table.plan, std::min(count, size), size, 0);
      break;
    }
    case ast::TableSample::Kind::bucket:
      if (sample.bucket_keys.empty()) {
        table.plan = sample_rows(builder, table.plan, 1, count, static_cast<int64_t>(sample.bucket) - 1);
      } else {
        const ExpressionPtr condition =
            run_at(sample.source, [&] { return make_bucket_condition(statement, sample, table); });
        table.plan = add_filter(builder, table.plan, {condition});
      }
  }
}

}  // namespace hiveless::sql
