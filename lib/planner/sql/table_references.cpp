// The tables of a FROM clause: stored tables, views, common tables, paths and subqueries.
#include <algorithm>
#include <filesystem>

#include "catalog/partition_name.hpp"
#include "common/format.hpp"
#include "io/remote_files.hpp"
#include "parser/statements.hpp"
#include "planner/optimizer/optimizer.hpp"
#include "planner/plan_builder.hpp"
#include "planner/plan_helpers.hpp"
#include "planner/sql/plan_finalization.hpp"
#include "planner/sql/row_generators.hpp"
#include "planner/sql/statement_binder.hpp"
#include "types/zoned_timestamp.hpp"

namespace hiveless::sql {
namespace {

Relation make_relation(PlanPtr plan) {
  std::vector<ScopeColumn> columns;
  for (const BoundColumn& column : plan->columns) columns.push_back({column.field.name, make_column_reference(column)});
  return {std::move(plan), Scope(std::move(columns))};
}

Schema get_table_columns(const CatalogTable& table) {
  Schema schema = table.columns;
  schema.append_range(table.partition_columns);
  return schema;
}

// Adds the conversions that scripts apply to a table's values and the tools do not: a string key of the default
// partition is that partition's name, and a timestamp with local time zone is normalized.
PlanPtr convert_scanned_columns(StatementBinder& statement, const CatalogTable& table, const PlanPtr& scan) {
  ExpressionBuilder& builder = statement.get_builder();
  ProjectionBuilder projection;
  bool is_converted = false;
  for (size_t i = 0; i < scan->columns.size(); ++i) {
    const BoundColumn& column = scan->columns[i];
    builder.set_label(column.field.name);
    ExpressionPtr value = make_column_reference(column);
    if (is_zoned_timestamp(value->type)) {
      value = statement.get_semantics().make_cast(builder.make_cast(value, kStringType), value->type);
    } else if (const size_t key_index = i - table.columns.size();
               key_index < table.partition_columns.size() && table.has_default_partition[key_index]) {
      value = builder.make_call("coalesce", {value, builder.make_string(std::string(kDefaultPartition))});
    }
    is_converted = is_converted || !is_column_reference(value);
    projection.add_column(value, column.field.name);
  }
  return is_converted ? std::move(projection).build(scan) : scan;
}

// `*` in the query of a view has more columns than the view if its table has gained some.
Scope name_view_columns(const CatalogTable& view, const Scope& query_scope) {
  const Schema schema = get_table_columns(view);
  const std::vector<ScopeColumn>& available = query_scope.get_columns();
  if (available.size() < schema.size()) {
    throw UsageError(format_text("its query now has {} columns instead of {}", available.size(), schema.size()));
  }
  std::vector<ScopeColumn> columns;
  for (size_t i = 0; i < schema.size(); ++i) {
    const std::vector<const ScopeColumn*> matches = query_scope.find_columns({&schema[i].name, 1});
    const bool matches_by_name = available.size() > schema.size() && matches.size() == 1;
    columns.push_back({schema[i].name, matches_by_name ? matches[0]->value : available[i].value});
  }
  return Scope(std::move(columns));
}

// Whether the rows come from an aggregation, so that storing them is likely cheaper than computing them again.
bool is_aggregated(const PlanNode& plan) {
  if (holds_any_of<ProjectNode, FilterNode>(plan.operation)) return is_aggregated(*plan.inputs[0]);
  return plan.get_if<AggregateNode>() != nullptr;
}

}  // namespace

Relation StatementBinder::bind_table_reference(const ast::TableReference& table, Environment environment) {
  // A chain of joins nests to the left, and is bound without recursion.
  std::vector<const ast::Join*> joins;
  const ast::TableReference* first = &table;
  for (; const auto* join = std::get_if<ast::Join>(&first->node); first = join->left.get()) joins.push_back(join);

  Relation relation;
  const std::optional<ast::TableSample>* sample = nullptr;
  if (const auto* named = std::get_if<ast::NamedTable>(&first->node)) {
    relation = bind_named_table(*named, environment);
    sample = &named->sample;
  } else if (const auto* path = std::get_if<ast::PathTable>(&first->node)) {
    relation = bind_path(path->path, first->source);
    sample = &path->sample;
  } else if (const auto* unique_join = std::get_if<ast::UniqueJoin>(&first->node)) {
    std::vector<Relation> inputs;
    for (const ast::UniqueJoinInput& input : unique_join->inputs) {
      inputs.push_back(bind_table_reference(*input.table, environment));
    }
    relation = run_at(first->source, [&] { return bind_unique_join(*this, environment, *unique_join, inputs); });
  } else if (const auto* derived = std::get_if<ast::DerivedTable>(&first->node)) {
    relation = bind_query(*derived->query, environment);
    apply_aliases(relation, "", {});
  } else {
    const NestingGuard guard(*this, 1, first->source);
    const ast::TableReference& input = *std::get<ast::LateralView>(first->node).input;
    // A branch of a multi-insert may add lateral views to the shared FROM clause.
    relation = bind_lateral_view(*this, environment, *first,
                                 &input == multi_insert_source_ ? bind_multi_insert_source(environment)
                                                                : bind_table_reference(input, environment));
  }
  if (sample != nullptr && *sample) apply_sample(*this, **sample, relation);
  if (!first->alias.empty() && !std::holds_alternative<ast::LateralView>(first->node))
    apply_aliases(relation, first->alias, first->column_aliases);

  for (; !joins.empty(); joins.pop_back()) {
    Relation right = bind_table_reference(*joins.back()->right, environment);
    relation = bind_join(*this, environment, *joins.back(), std::move(relation), right);
  }
  return relation;
}

Relation StatementBinder::bind_multi_insert_source(Environment environment) {
  if (!shared_source_.plan) {
    Relation source = bind_table_reference(*multi_insert_source_, environment);
    if (is_repeatable_) {
      multi_insert_source_ = nullptr;
      return source;
    }
    shared_source_ = {make_plan(MaterializeNode{}, {optimize_plan(finalize_plan(source.plan))}), source.scope};
    close_streams();
  }
  return copy_relation(shared_source_);
}

void StatementBinder::close_streams() {
  for (auto& [path, rows] : streams_) rows = nullptr;
  shared_views_.clear();  // their scans may hold open sources
}

Relation StatementBinder::bind_named_table(const ast::NamedTable& table, Environment environment) {
  if (!table.properties.empty()) throw_at(table.name.source, "table properties in FROM are not supported");
  ast::TableName name = table.name;
  if (name.database.empty()) {
    if (std::optional<Relation> relation = bind_common_table(name.name, environment)) return std::move(*relation);
    name.database = environment.database;
  }
  const auto stored = std::make_unique<CatalogTable>(warehouse_.get_table(name));
  Relation relation;
  bool has_file_url = false;
  if (stored->view) {
    relation = bind_view(*stored, name.source);
  } else {
    stored->input.read.lenient = !options_.is_strict && options_.rejects_path.empty();
    stored->input.read.rejects_path = options_.rejects_path;
    if (stored->is_columnar) {
      stored->input.read.writer_defaults = options_.writer_defaults;
      stored->input.read.writer_defaults.time_zone = get_semantics().get_time_zone_name();
    }
    Schema fields = get_table_columns(*stored);
    has_file_url = table.needs_file_url && !find_column(fields, ast::kFileUrlColumn);
    if (has_file_url) fields.push_back({std::string(ast::kFileUrlColumn), kStringType});
    const PlanPtr scan =
        make_plan(ScanNode{.input = stored->input, .table_name = stored->name, .appends_file_url = has_file_url}, {},
                  create_columns(fields));
    relation = make_relation(convert_scanned_columns(*this, *stored, scan));
    for (const BoundColumn& key :
         std::span(relation.plan->columns).subspan(stored->columns.size(), stored->partition_columns.size())) {
      partition_keys_.insert(key.id);
    }
  }
  std::vector<ScopeColumn> columns = relation.scope.get_columns();
  for (ScopeColumn& column : columns) {
    column.table = stored->name;
    column.database = stored->database;
  }
  if (has_file_url) columns.back().is_virtual = true;
  return {std::move(relation.plan), Scope(std::move(columns))};
}

std::optional<Relation> StatementBinder::bind_common_table(const std::string& name, Environment environment) {
  for (CommonTableScope* scope = environment.common_tables; scope != nullptr; scope = scope->parent.common_tables) {
    const auto entry = scope->indices.find(name);
    if (entry == scope->indices.end()) continue;
    Relation& shared = scope->relations[entry->second];
    if (!shared.plan) {
      const ast::CommonTable& definition = scope->definitions[entry->second];
      auto hidden_entry = scope->indices.extract(entry);
      shared = bind_query(*definition.query, {scope, scope->parent.outer, scope->parent.database});
      scope->indices.insert(std::move(hidden_entry));
      shared.plan = make_plan(MaterializeNode{}, {shared.plan});
      apply_aliases(shared, name, definition.column_aliases);
    }
    return copy_relation(shared);
  }
  return std::nullopt;
}

Relation StatementBinder::bind_view(const CatalogTable& view, std::string_view source) {
  const std::string full_name = view.database + "." + view.name;
  if (std::ranges::contains(open_views_, full_name)) {
    throw_at(source, format_text("view {} would read itself", quote_for_message(full_name)));
  }
  if (const auto shared = shared_views_.find(full_name); shared != shared_views_.end())
    return copy_relation(shared->second);
  const bool is_outermost = view_depth_++ == 0;
  open_views_.push_back(full_name);
  // The view's text is not part of the statement, so errors are reported at the name of the outermost view.
  const auto throw_in_view = [&](std::string_view cause) {
    throw_at(source, is_outermost ? format_text("in view {}: {}", quote_for_message(view.name), cause) : cause);
  };
  Relation relation;
  try {
    const auto query = std::make_unique<ast::Query>(parse_query(view.view->query));
    relation = bind_query(*query, {.database = view.view->database});
    relation.scope = name_view_columns(view, relation.scope);
  } catch (const SourceError& error) {
    throw_in_view(error.get_cause());
  } catch (const UsageError& error) {
    throw_in_view(error.what());
  }
  open_views_.pop_back();
  --view_depth_;
  if (!is_aggregated(*relation.plan)) return relation;
  relation.plan = make_plan(MaterializeNode{}, {relation.plan});
  return copy_relation(shared_views_[full_name] = std::move(relation));
}

Relation StatementBinder::bind_view_definition(const ast::TableName& name, const ast::Query& query) {
  open_views_.push_back((name.database.empty() ? warehouse_.get_current_database() : name.database) + "." + name.name);
  return bind_query(query);
}

Relation StatementBinder::bind_path(const std::string& path, std::string_view source) {
  if (const auto stream = streams_.find(path); stream != streams_.end()) {
    if (stream->second) return make_relation(copy_columns(stream->second));
    throw_at(source,
             format_text("{} can be read only once; name it only in the leading FROM clause", quote_for_message(path)));
  }
  InputOptions input;
  input.read.rejects_path = options_.rejects_path;
  PlanPtr opened;
  try {
    input.paths = {mirror_files(path)};
    opened = PlanBuilder::scan(input, context_).get_plan();
  } catch (const Error& error) {
    throw_at(source, error.what());
  }
  ScanNode scan = *opened->get_if<ScanNode>();
  scan.table_name = path;
  BoundColumns columns = opened->columns;
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(input.paths[0], error);
  if (path != "-" && (is_regular_file(status) || is_directory(status))) {
    // The executor opens a directory again, once it knows which partitions to skip.
    if (is_directory(status)) scan.source = nullptr;
    return make_relation(make_plan(std::move(scan), {}, std::move(columns)));
  }
  mark_unrepeatable();
  streams_[path] = make_plan(MaterializeNode{}, {make_plan(std::move(scan), {}, std::move(columns))});
  return make_relation(copy_columns(streams_[path]));
}

}  // namespace hiveless::sql
