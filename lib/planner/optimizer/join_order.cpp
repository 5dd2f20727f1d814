// Greedy operator ordering: repeatedly performs the join with the smallest estimated result.
#include <algorithm>
#include <tuple>

#include "common/check.hpp"
#include "planner/optimizer/join_graph.hpp"
#include "planner/optimizer/join_keys.hpp"

namespace hiveless::optimizer {
namespace {

// Smaller results count as equal, so that small tables are joined in the order in which they were written.
constexpr double kNegligibleRowCount = 1'000;

class JoinOrderer {
 public:
  JoinOrderer(Context& context, JoinGraph graph) : context_(context), graph_(std::move(graph)) {
    for (size_t index = 0; index < graph_.relations.size(); ++index) {
      const JoinRelation& relation = graph_.relations[index];
      components_.push_back(make_component(relation.plan, RelationSet().set(index)));
    }
    for (size_t index = 0; index < components_.size(); ++index) {
      if (!is_dependent(index)) apply_ready_conditions(components_[index]);
    }
  }

  // Each step merges two components into the one with the lower index, so the first relation stays leftmost.
  PlanPtr join_all() && {
    for (size_t left = 0; left < components_.size(); ++left) {
      for (size_t right = left + 1; right < components_.size(); ++right) add_candidate(left, right);
    }
    while (!candidates_.empty()) {
      const Candidate best = *std::ranges::min_element(candidates_, {}, &Candidate::get_rank);
      merge_components(best);
      std::erase_if(candidates_, [&](const Candidate& other) {
        return other.has_component(best.left_index) || other.has_component(best.right_index);
      });
      for (size_t index = 0; index < components_.size(); ++index) {
        if (index != best.left_index) add_candidate(std::min(index, best.left_index), std::max(index, best.left_index));
      }
    }
    HIVELESS_CHECK(graph_.conditions.empty() && components_[0].relations.count() == components_.size());
    return components_[0].plan;
  }

 private:
  struct Component {
    PlanPtr plan;  // null once it has been merged into another
    RelationSet relations;
    ColumnIdSet columns;
  };
  struct Candidate {
    size_t left_index;
    size_t right_index;
    JoinNode join;
    bool is_cross_product;
    double cost;

    bool has_component(size_t index) const { return left_index == index || right_index == index; }
    std::tuple<bool, double, size_t, size_t> get_rank() const {
      return {is_cross_product, std::max(cost, kNegligibleRowCount), left_index, right_index};
    }
  };

  static Component make_component(const PlanPtr& plan, const RelationSet& relations) {
    return {plan, relations, get_column_ids(plan->columns)};
  }

  bool is_dependent(size_t index) const { return graph_.relations[index].dependent_join.has_value(); }

  void add_candidate(size_t left_index, size_t right_index) {
    const Component& left = components_[left_index];
    const Component& right = components_[right_index];
    if (!left.plan || !right.plan || is_dependent(left_index)) return;
    if (!is_subset(graph_.relations[right_index].required, left.relations)) return;
    const std::optional<JoinNode>& dependent_join = graph_.relations[right_index].dependent_join;
    JoinNode join = dependent_join ? *dependent_join : make_inner_join(left, right);

    CardinalityEstimator& estimator = context_.estimator;
    const double left_row_count = estimator.estimate_rows(left.plan);
    const double right_row_count = estimator.estimate_rows(right.plan);
    double cost = estimator.estimate_join_rows(join, left_row_count, right_row_count);
    // A residual is evaluated on every pair with equal keys.
    if (join.residual) cost = std::max(cost, estimator.estimate_key_matches(join, left_row_count, right_row_count));
    const bool is_cross_product = !dependent_join && join.keys.empty() && !join.residual;
    candidates_.push_back({left_index, right_index, std::move(join), is_cross_product, cost});
  }

  JoinNode make_inner_join(const Component& left, const Component& right) const {
    JoinNode join;
    for (const EquivalenceClass& equivalence : graph_.classes) {
      const auto find_member = [&](const Component& component) -> ExpressionPtr {
        for (const EquivalenceClass::Member& member : equivalence.members) {
          if (component.relations[member.relation_index]) return member.column;
        }
        return nullptr;
      };
      if (JoinKey key{find_member(left), find_member(right)}; key.left && key.right)
        join.keys.push_back(std::move(key));
    }
    set_join_conditions(context_.builder, join, get_ready_conditions(left.relations | right.relations), left.columns,
                        right.columns);
    return join;
  }

  Expressions get_ready_conditions(const RelationSet& relations) const {
    Expressions conditions;
    for (const JoinCondition& condition : graph_.conditions) {
      if (is_subset(condition.required, relations)) conditions.push_back(condition.expression);
    }
    return conditions;
  }

  void erase_ready_conditions(const RelationSet& relations) {
    std::erase_if(graph_.conditions,
                  [&](const JoinCondition& condition) { return is_subset(condition.required, relations); });
  }

  void apply_ready_conditions(Component& component) {
    component.plan = add_filter(context_.builder, component.plan, get_ready_conditions(component.relations));
    erase_ready_conditions(component.relations);
  }

  void merge_components(const Candidate& candidate) {
    Component& left = components_[candidate.left_index];
    Component& right = components_[candidate.right_index];
    const PlanPtr plan =
        make_plan(candidate.join, {left.plan, right.plan}, graph_.relations[candidate.right_index].mark_columns);
    left = make_component(plan, left.relations | right.relations);
    right = {};
    if (is_dependent(candidate.right_index)) {
      apply_ready_conditions(left);
    } else {
      erase_ready_conditions(left.relations);
    }
  }

  Context& context_;
  JoinGraph graph_;
  std::vector<Component> components_;  // by the index of their first relation
  std::vector<Candidate> candidates_;
};

class JoinTreeRewriter {
 public:
  explicit JoinTreeRewriter(Context& context) : context_(context) {}

  PlanPtr rewrite(const PlanPtr& plan) {
    PlanPtr& result = results_[plan.get()];
    if (result) return result;
    if (is_join_tree(*plan)) return result = reorder_tree(plan);
    std::vector<PlanPtr> inputs;
    for (const PlanPtr& input : plan->inputs) inputs.push_back(rewrite(input));
    return result = rebuild_node(plan, std::move(inputs));
  }

 private:
  PlanPtr reorder_tree(const PlanPtr& tree) {
    JoinGraph graph = build_join_graph(context_, tree, [this](const PlanPtr& relation) { return rewrite(relation); });
    const ColumnSubstitutions renamed_columns = std::move(graph.renamed_columns);
    PlanPtr plan = JoinOrderer(context_, std::move(graph)).join_all();
    if (renamed_columns.empty()) return plan;
    ProjectionBuilder projection;
    for (const BoundColumn& column : tree->columns) {
      projection.define_column(substitute_columns(make_column_reference(column), renamed_columns), column);
    }
    return std::move(projection).build(std::move(plan));
  }

  Context& context_;
  std::unordered_map<const PlanNode*, PlanPtr> results_;
};

}  // namespace

PlanPtr order_joins(Context& context, const PlanPtr& plan) { return JoinTreeRewriter(context).rewrite(plan); }

}  // namespace hiveless::optimizer
