#include "planner/optimizer/join_graph.hpp"

#include <algorithm>

#include "planner/optimizer/join_keys.hpp"

namespace hiveless::optimizer {
namespace {

bool is_reorderable_join(const JoinNode& join) {
  using enum JoinKind;
  const auto is_volatile_key = [](const JoinKey& key) { return is_volatile(key.left) || is_volatile(key.right); };
  return std::ranges::contains(std::array{inner, left, semi, anti, mark}, join.kind) && join.merged_columns.empty() &&
         !is_volatile(join.residual) && std::ranges::none_of(join.keys, is_volatile_key);
}

class JoinGraphBuilder {
 public:
  JoinGraphBuilder(Context& context, const std::function<PlanPtr(const PlanPtr&)>& rewrite_relation)
      : context_(context), rewrite_relation_(rewrite_relation) {}

  JoinGraph build(const PlanPtr& tree) && {
    add_tree(tree);
    return std::move(graph_);
  }

 private:
  // Returns the relations of `plan`.
  RelationSet add_tree(const PlanPtr& plan) {
    if (join_count_ + 1 == kMaxRelationCount || !is_join_tree(*plan)) return add_relation({rewrite_relation_(plan)});
    if (plan->get_if<JoinNode>() != nullptr) return add_join(*plan);
    const RelationSet relations = add_tree(plan->inputs[0]);
    if (const auto* filter = plan->get_if<FilterNode>()) {
      add_conditions(filter->condition, relations);
    } else {
      for (const auto& [id, source] : get_column_definitions(*plan)) {
        if (id != source->column_id) graph_.renamed_columns[id] = resolve_renames(source);
      }
    }
    return relations;
  }

  RelationSet add_join(const PlanNode& node) {
    ++join_count_;
    RelationSet relations = add_tree(node.inputs[0]);
    JoinNode join = *node.get_if<JoinNode>();
    if (join.kind == JoinKind::inner) {
      relations |= add_tree(node.inputs[1]);
      for (const JoinKey& key : join.keys)
        add_equality(resolve_renames(key.left), resolve_renames(key.right), key.is_null_safe);
      add_conditions(join.residual, relations);
      return relations;
    }
    join.residual = resolve_renames(join.residual);
    RelationSet required = join.residual ? get_required_relations(join.residual, relations) : RelationSet();
    for (JoinKey& key : join.keys) {
      key.left = resolve_renames(key.left);
      required |= get_required_relations(key.left, relations);
    }
    BoundColumns mark_columns(std::from_range, node.get_defined_columns());
    return relations |
           add_relation({rewrite_relation_(node.inputs[1]), std::move(join), std::move(mark_columns), required});
  }

  RelationSet add_relation(JoinRelation relation) {
    const size_t index = graph_.relations.size();
    for (const BoundColumn& column : relation.plan->columns) relation_indices_[column.id] = index;
    for (const BoundColumn& column : relation.mark_columns) relation_indices_[column.id] = index;
    graph_.relations.push_back(std::move(relation));
    return RelationSet().set(index);
  }

  void add_conditions(const ExpressionPtr& condition, const RelationSet& available) {
    for (const ExpressionPtr& conjunct : split_conjuncts(resolve_renames(condition))) {
      graph_.conditions.push_back({conjunct, get_required_relations(conjunct, available)});
    }
  }

  void add_equality(const ExpressionPtr& left, const ExpressionPtr& right, bool is_null_safe) {
    const auto is_plain_column = [&](const ExpressionPtr& operand) {
      return is_column_reference(operand) && !graph_.relations[relation_indices_.at(operand->column_id)].dependent_join;
    };
    const bool is_transitive =
        !is_null_safe && is_plain_column(left) && is_plain_column(right) && has_exact_equality(left->type, right->type);
    if (is_transitive && try_merge_classes(left, right)) return;
    const ExpressionPtr equality = make_comparison(context_.builder, is_null_safe ? "<=>" : "=", left, right);
    graph_.conditions.push_back({equality, get_read_relations(equality)});
  }

  // Fails if the merged class would have two columns of one relation, as no join would compare those.
  bool try_merge_classes(const ExpressionPtr& left, const ExpressionPtr& right) {
    const size_t target_index = find_or_add_class(left);
    const size_t source_index = find_or_add_class(right);
    if (target_index == source_index) return true;
    std::vector<EquivalenceClass::Member>& target = graph_.classes[target_index].members;
    for (const EquivalenceClass::Member& member : graph_.classes[source_index].members) {
      if (std::ranges::contains(target, member.relation_index, &EquivalenceClass::Member::relation_index)) return false;
    }
    target.append_range(graph_.classes[source_index].members);
    graph_.classes[source_index].members.clear();
    for (const EquivalenceClass::Member& member : target) class_indices_[member.column->column_id] = target_index;
    return true;
  }

  size_t find_or_add_class(const ExpressionPtr& column) {
    const auto [entry, is_new] = class_indices_.try_emplace(column->column_id, graph_.classes.size());
    if (is_new) graph_.classes.emplace_back().members.push_back({column, relation_indices_.at(column->column_id)});
    return entry->second;
  }

  ExpressionPtr resolve_renames(const ExpressionPtr& expression) const {
    return graph_.renamed_columns.empty() ? expression : substitute_columns(expression, graph_.renamed_columns);
  }

  RelationSet get_read_relations(const ExpressionPtr& expression) const {
    ColumnIdSet columns;
    collect_columns(expression, columns);
    RelationSet relations;
    for (const ColumnId column : columns) {
      if (const auto entry = relation_indices_.find(column); entry != relation_indices_.end())
        relations.set(entry->second);
    }
    return relations;
  }

  // An expression that can fail waits for all relations that preceded it, since their conditions may be its guards.
  RelationSet get_required_relations(const ExpressionPtr& expression, const RelationSet& available) const {
    const RelationSet read = get_read_relations(expression);
    return read.none() || can_fail(expression, context_.error_policy) ? available : read;
  }

  Context& context_;
  const std::function<PlanPtr(const PlanPtr&)>& rewrite_relation_;
  JoinGraph graph_;
  size_t join_count_ = 0;
  std::unordered_map<ColumnId, size_t> relation_indices_;
  std::unordered_map<ColumnId, size_t> class_indices_;
};

}  // namespace

bool is_join_tree(const PlanNode& plan) {
  for (const PlanNode* node = &plan;; node = node->inputs[0].get()) {
    if (const auto* join = node->get_if<JoinNode>()) return is_reorderable_join(*join);
    const auto* filter = node->get_if<FilterNode>();
    const auto* project = node->get_if<ProjectNode>();
    const bool is_transparent = (filter != nullptr && !is_volatile(filter->condition)) ||
                                (project != nullptr && std::ranges::all_of(project->expressions, is_column_reference));
    if (!is_transparent) return false;
  }
}

JoinGraph build_join_graph(Context& context, const PlanPtr& tree,
                           const std::function<PlanPtr(const PlanPtr&)>& rewrite_relation) {
  return JoinGraphBuilder(context, rewrite_relation).build(tree);
}

}  // namespace hiveless::optimizer
