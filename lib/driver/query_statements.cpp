#include "driver/query_statements.hpp"

#include <algorithm>
#include <charconv>

#include "common/format.hpp"
#include "distributed/distributed_executor.hpp"
#include "planner/optimizer/optimizer.hpp"
#include "planner/row_positions.hpp"
#include "planner/sql/plan_finalization.hpp"
#include "planner/sql/sql_expression_binder.hpp"
#include "planner/sql/written_rows.hpp"
#include "types/text.hpp"

namespace hiveless {
namespace {

sql::BindOptions read_bind_options(const QueryStatementOptions& session, const Warehouse& warehouse) {
  const auto get_setting = [&](std::string_view key) {
    return session.get_setting ? session.get_setting(key).value_or("") : "";
  };
  const auto has_value = [&](std::string_view key, std::string_view value) { return is_word(get_setting(key), value); };
  sql::BindOptions options;
  options.hive.time_zone = get_setting("hive.local.time.zone");
  options.hive.uses_simple_date_format = has_value("hive.datetime.formatter", "simple");
  options.hive.casts_integers_as_seconds = has_value("hive.int.timestamp.conversion.in.seconds", "true");
  options.hive.current_database = warehouse.get_current_database();
  options.hive.masks_with_sha512 = has_value("hive.masking.algo", "sha512");
  options.hive.sorts_nulls_last = has_value("hive.default.nulls.last", "true");
  options.writer_defaults = {
      .is_orc_proleptic = has_value("orc.proleptic.gregorian.default", "true"),
      .is_parquet_proleptic = has_value("hive.parquet.date.proleptic.gregorian.default", "true"),
      .uses_legacy_zone_rules = !has_value("hive.parquet.timestamp.legacy.conversion.enabled", "false"),
      .only_java_converts_to_utc = !has_value("hive.parquet.timestamp.skip.conversion", "false")};
  options.orders_by_position =
      !has_value("hive.orderby.position.alias", "false") || has_value("hive.groupby.orderby.position.alias", "true");
  options.has_regex_columns = has_value("hive.support.quoted.identifiers", "none");
  options.is_strict = session.is_strict;
  if (session.get_added_files) options.added_files = session.get_added_files();
  options.rejects_path = session.rejects_path;
  return options;
}

SplitOptions read_split_options(const QueryStatementOptions& session) {
  SplitOptions options;
  const auto read_size = [&](std::string_view key, uint64_t& size) {
    const std::string text = session.get_setting(key).value_or(std::to_string(size));
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
    if (error == std::errc{} && *end == '\0' && size > 0) return;
    throw UsageError(format_text("{} must be a number of bytes above 0, not {}", key, quote_for_message(text)));
  };
  read_size("hiveless.split.minsize", options.min_split_bytes);
  read_size("hiveless.split.maxsize", options.max_split_bytes);
  read_size("hiveless.broadcast.maxsize", options.max_broadcast_bytes);
  return options;
}

PlanPtr prepare_plan(const PlanPtr& plan) { return add_row_positions(optimize_plan(sql::finalize_plan(plan))); }

bool has_strict_scan(const PlanPtr& plan) {
  std::unordered_set<const PlanNode*> visited;
  for (std::vector pending{plan.get()}; !pending.empty();) {
    const PlanNode* node = pending.back();
    pending.pop_back();
    if (const auto* scan = node->get_if<ScanNode>(); scan != nullptr && !scan->input.read.lenient) return true;
    for (const PlanPtr& input : node->inputs) {
      if (visited.insert(input.get()).second) pending.push_back(input.get());
    }
  }
  return false;
}

// Returns the rows of each branch, with the types of its target.
std::vector<PlanPtr> bind_insert(sql::StatementBinder& binder, Warehouse& warehouse, const ast::Insert& insert) {
  if (insert.branches.size() > 1) {
    const auto* select = std::get_if<ast::Select>(&insert.branches[0].query.body);
    if (select != nullptr) binder.set_multi_insert_source(select->from.get());
  }
  std::vector<PlanPtr> plans;
  for (const ast::InsertBranch& branch : insert.branches) {
    const auto* target = std::get_if<ast::TableTarget>(&branch.target);
    plans.push_back(target == nullptr ? binder.bind_query(branch.query).plan
                                      : sql::bind_inserted_rows(binder, *target, branch.query,
                                                                warehouse.get_insert_definition(*target)));
  }
  return plans;
}

// Returns the plans that write the rows of each branch to its destination.
std::vector<PlanPtr> plan_writes(sql::StatementBinder& binder, const std::vector<PlanPtr>& branches,
                                 const PendingInsert& pending) {
  std::vector<PlanPtr> writes;
  for (size_t i = 0; i < branches.size(); ++i) {
    const InsertDestination& destination = pending.get_destination(i);
    if (destination.is_skipped) continue;
    WritePartitionsNode write{destination.definition, destination.directory};
    if (write.table.columns.empty()) write.table.columns = get_schema(branches[i]->columns);
    const PlanPtr rows = write.table.columnar ? branches[i] : sql::convert_to_hive_text(binder, branches[i]);
    writes.push_back(make_plan(std::move(write), {binder.has_shared_source() ? rows : prepare_plan(rows)}));
  }
  // The optimizer would give each branch its own copy of a shared source. A union runs its inputs in turn.
  if (binder.has_shared_source())
    return {add_row_positions(sql::finalize_plan(make_plan(UnionAllNode{}, std::move(writes))))};
  return writes;
}

}  // namespace

ResultStyle get_result_style(const OutputOptions& output) {
  const Format format = find_output_format(output).value_or(Format::hive_cli);
  return format == Format::hive_cli || format == Format::table ? ResultStyle::hive_cli : ResultStyle::typed;
}

QueryStatements::QueryStatements(Warehouse& warehouse, QueryStatementOptions options)
    : warehouse_(warehouse), options_(std::move(options)), macros_(std::make_unique<MacroRegistry>()) {}

QueryStatements::~QueryStatements() = default;

PlanPtr QueryStatements::plan_query(const ast::Query& query, ResultStyle style, QueryContext& context) {
  sql::StatementBinder binder(warehouse_, *macros_, context, read_bind_options(options_, warehouse_));
  const sql::Relation result = binder.bind_query(query);
  if (style == ResultStyle::typed) return prepare_plan(result.plan);

  const PlanPtr rows = sql::convert_to_hive_text(binder, result.plan, sql::HiveTextUse::result);
  constexpr std::string_view kQualifiesNames = "hive.resultset.use.unique.column.names";
  if (options_.get_setting && is_word(options_.get_setting(kQualifiesNames).value_or(""), "false"))
    return prepare_plan(rows);
  BoundColumns columns = rows->columns;
  for (size_t i = 0; i < columns.size(); ++i) {
    const sql::ScopeColumn& column = result.scope.get_columns()[i];
    if (!column.table.empty()) columns[i].field.name = column.table + "." + column.name;
  }
  return prepare_plan(make_column_projection(rows, std::move(columns)));
}

std::vector<PlanPtr> QueryStatements::plan_written_rows(const ast::Statement& statement, QueryContext& context) {
  sql::StatementBinder binder(warehouse_, *macros_, context, read_bind_options(options_, warehouse_));
  std::vector<PlanPtr> plans;
  if (const auto* insert = std::get_if<ast::Insert>(&statement.node)) plans = bind_insert(binder, warehouse_, *insert);
  if (const auto* create = std::get_if<ast::CreateTable>(&statement.node); create != nullptr && create->query) {
    plans.push_back(binder.bind_query(*create->query).plan);
  }
  std::ranges::transform(plans, plans.begin(), prepare_plan);
  return plans;
}

// A path in FROM is read by the tools' rules, under which an invalid value is an error.
bool QueryStatements::is_lenient(const PlanPtr& plan) const { return !options_.is_strict && !has_strict_scan(plan); }

void QueryStatements::execute(const PlanPtr& plan, QueryContext& context, QueryProfile* profile) const {
  const ExecutionOptions options{.is_lenient = is_lenient(plan), .encodes_early = false, .profile = profile};
  if (options_.cluster == nullptr || profile != nullptr) return execute_plan(plan, context, options);
  execute_distributed_plan(plan, *options_.cluster, read_split_options(options_), context, options);
}

bool QueryStatements::execute_statement(const ast::Statement& statement, QueryContext& context) {
  sql::StatementBinder binder(warehouse_, *macros_, context, read_bind_options(options_, warehouse_));
  const auto write_and_commit = [&](const std::vector<PlanPtr>& branches, PendingInsert& pending) {
    for (const PlanPtr& write : plan_writes(binder, branches, pending)) execute(write, context);
    context.commit_side_outputs();
    pending.commit();
  };
  if (const auto* insert = std::get_if<ast::Insert>(&statement.node)) {
    const std::vector<PlanPtr> branches = bind_insert(binder, warehouse_, *insert);
    write_and_commit(branches, *warehouse_.begin_insert(*insert));
  } else if (const auto* table = std::get_if<ast::CreateTable>(&statement.node); table != nullptr && table->query) {
    const sql::Relation query = binder.bind_query(*table->query);
    const std::unique_ptr<PendingInsert> pending = warehouse_.begin_create_table(*table, sql::get_query_schema(query));
    const InsertDestination& destination = pending->get_destination(0);
    if (!destination.is_skipped)
      write_and_commit({sql::arrange_created_rows(binder, query, destination.definition)}, *pending);
  } else if (const auto* view = std::get_if<ast::CreateView>(&statement.node)) {
    warehouse_.create_view(*view, sql::get_query_schema(binder.bind_view_definition(view->name, view->query)));
  } else if (const auto* macro = std::get_if<ast::CreateMacro>(&statement.node)) {
    sql::check_macro(binder, *macro);
    macros_->add_macro(*macro);
  } else if (const auto* drop = std::get_if<ast::DropMacro>(&statement.node)) {
    macros_->drop_macro(*drop);
  } else {
    return false;
  }
  return true;
}

}  // namespace hiveless
