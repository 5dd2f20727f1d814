#include "driver/explain.hpp"

#include "common/format.hpp"
#include "planner/explain/pipeline_printer.hpp"
#include "planner/explain/plan_printer.hpp"

namespace hiveless {
namespace {

std::string format_statistics(const OperatorStatistics& statistics) {
  const auto to_megabytes = [](uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); };
  return format_text("  [rows={} time={:.1f}ms memory={:.1f}MB spilled={:.1f}MB]", statistics.output_row_count,
                     std::chrono::duration<double, std::milli>(statistics.thread_time).count(),
                     to_megabytes(statistics.peak_memory_bytes), to_megabytes(statistics.spilled_bytes));
}

// Runs the plan and discards its rows.
std::string analyze_plan(const PlanPtr& plan, const QueryStatements& statements, QueryContext& context) {
  OutputOptions discarded;
  discarded.path = "/dev/null";
  discarded.is_script_result = true;
  QueryProfile profile;
  statements.execute(make_plan(WriteNode{discarded}, {plan}), context, &profile);
  return format_plan(profile.plan->inputs[0],
                     [&](const PlanNode& node) { return format_statistics(profile.operators[&node]); });
}

}  // namespace

std::string explain_statement(const ast::Explain& explain, const OutputOptions& output, QueryStatements& statements,
                              QueryContext& context) {
  const ast::Statement& statement = *explain.statement;
  const auto* query = std::get_if<ast::Query>(&statement.node);
  const bool is_pipeline = explain.mode == ast::Explain::Mode::pipeline;
  if (is_pipeline && query == nullptr) {
    throw_at(statement.source, "EXPLAIN PIPELINE takes a query; to store its rows, pipe them to csvpartition");
  }
  const std::vector<PlanPtr> plans = query != nullptr
                                         ? std::vector{statements.plan_query(*query, get_result_style(output), context)}
                                         : statements.plan_written_rows(statement, context);
  if (is_pipeline) return format_pipeline_script(plans[0], output, statements.is_lenient(plans[0]));
  std::string text = plans.empty() ? "The statement runs no query.\n" : "";
  for (const PlanPtr& plan : plans) {
    text += explain.mode == ast::Explain::Mode::analyze ? analyze_plan(plan, statements, context) : format_plan(plan);
  }
  return text;
}

}  // namespace hiveless
