#include "planner/optimizer/disjunctions.hpp"

#include <algorithm>

namespace hiveless::optimizer {
namespace {

bool is_disjunction(const ExpressionPtr& condition) {
  return condition->kind == ExpressionKind::logical_or && condition->operands.size() > 1 &&
         std::ranges::all_of(condition->operands, [](const auto& operand) { return operand->type == kBooleanType; });
}

// Appends the conjuncts of each operand of nested ORs.
void collect_branches(const ExpressionPtr& condition, std::vector<Expressions>& branches) {
  if (!is_disjunction(condition)) return branches.push_back(split_conjuncts(condition));
  for (const ExpressionPtr& operand : condition->operands) collect_branches(operand, branches);
}

bool is_same_condition(const ExpressionPtr& a, const ExpressionPtr& b) {
  if (is_same_expression(a, b)) return true;
  return a->kind == ExpressionKind::comparison && b->kind == a->kind && a->name == "=" && b->name == "=" &&
         is_same_expression(a->operands[0], b->operands[1]) && is_same_expression(a->operands[1], b->operands[0]);
}

// Returns null if a branch has no conjuncts, and is therefore true.
ExpressionPtr make_disjunction(ExpressionBuilder& builder, const std::vector<Expressions>& branches) {
  if (std::ranges::any_of(branches, &Expressions::empty)) return nullptr;
  Expressions operands;
  for (const Expressions& branch : branches) operands.push_back(builder.make_conjunction(branch));
  return operands.size() == 1 ? operands[0] : builder.make(ExpressionKind::logical_or, "", std::move(operands));
}

void factor_disjunction(Context& context, const ExpressionPtr& disjunction, Expressions& conjuncts) {
  std::vector<Expressions> branches;
  collect_branches(disjunction, branches);
  const size_t initial_count = conjuncts.size();
  for (const ExpressionPtr& candidate : Expressions(branches[0])) {
    const auto is_candidate = [&](const ExpressionPtr& conjunct) { return is_same_condition(conjunct, candidate); };
    const auto has_candidate = [&](const Expressions& branch) { return std::ranges::any_of(branch, is_candidate); };
    if (!std::ranges::all_of(branches, has_candidate)) continue;
    if (can_fail(candidate, context.error_policy) && !is_equi_condition(candidate)) continue;
    conjuncts.push_back(candidate);
    for (Expressions& branch : branches) std::erase_if(branch, is_candidate);
  }
  ExpressionPtr rest = conjuncts.size() == initial_count ? disjunction : make_disjunction(context.builder, branches);
  if (rest) conjuncts.push_back(std::move(rest));
}

}  // namespace

Expressions split_and_factor(Context& context, const ExpressionPtr& condition) {
  Expressions conjuncts;
  for (const ExpressionPtr& conjunct : split_conjuncts(condition)) {
    if (is_disjunction(conjunct)) {
      factor_disjunction(context, conjunct, conjuncts);
    } else {
      conjuncts.push_back(conjunct);
    }
  }
  return conjuncts;
}

ExpressionPtr derive_condition(Context& context, const Expressions& branches, const ColumnIdSet& columns) {
  std::vector<Expressions> restrictions;
  for (const ExpressionPtr& branch : branches) collect_branches(branch, restrictions);
  for (Expressions& conjuncts : restrictions) {
    for (ExpressionPtr& conjunct : conjuncts) {
      if (reads_only_columns(conjunct, columns) && !can_fail(conjunct, context.error_policy)) continue;
      conjunct = is_disjunction(conjunct) ? derive_condition(context, {conjunct}, columns) : nullptr;
    }
    std::erase(conjuncts, nullptr);
  }
  return make_disjunction(context.builder, restrictions);
}

}  // namespace hiveless::optimizer
