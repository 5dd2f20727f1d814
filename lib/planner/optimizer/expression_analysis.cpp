#include "planner/optimizer/expression_analysis.hpp"

#include <algorithm>

#include "functions/registry.hpp"
#include "types/date.hpp"

namespace hiveless::optimizer {
namespace {

constexpr std::string_view kVolatileFunctions = "rand uuid row_number sq_count_check assert_true";
// These fail also where invalid values are read as NULL.
constexpr std::string_view kCheckingFunctions = "checked_cast";
// These accept any text.
constexpr std::string_view kTotalFunctions = "isnull isnotnull like lower upper trim length";
// These are NULL if their first argument is.
constexpr std::string_view kNullPropagatingFunctions =
    "like rlike regexp checked_cast lower upper trim length substr substring year month day to_date abs round "
    "parse_timestamp decimal_add decimal_subtract decimal_multiply decimal_divide";

bool is_call_among(const ExpressionPtr& expression, std::string_view function_names) {
  return expression->kind == ExpressionKind::call && has_name(function_names, expression->name);
}

// Visits each shared subtree once.
bool has_subexpression(const ExpressionPtr& root, const std::function<bool(const ExpressionPtr&)>& matches) {
  std::unordered_set<const BoundExpression*> visited;
  for (std::vector pending{&root}; !pending.empty();) {
    const ExpressionPtr& current = *pending.back();
    pending.pop_back();
    if (matches(current)) return true;
    for (const ExpressionPtr& operand : current->operands) {
      if (operand->operands.empty() || visited.insert(operand.get()).second) pending.push_back(&operand);
    }
  }
  return false;
}

bool is_untyped(const ExpressionPtr& expression) { return expression->type.id == TypeId::untyped_text; }

// Whether the operation itself, as opposed to its operands, may report an invalid value.
bool may_report_invalid_value(const ExpressionPtr& expression) {
  const auto is_compared_as_bytes = [](const ExpressionPtr& operand) {
    return is_text(operand->type) && (operand->kind != ExpressionKind::string_literal || !parse_time(operand->name));
  };
  switch (expression->kind) {
    case ExpressionKind::call:
      return !is_call_among(expression, kTotalFunctions);
    case ExpressionKind::arithmetic:
    case ExpressionKind::timestamp_part:
      return true;
    case ExpressionKind::cast:
      return false;
    case ExpressionKind::comparison:
    case ExpressionKind::in_list:
    case ExpressionKind::between:
      if (std::ranges::all_of(expression->operands, is_compared_as_bytes)) return false;
      [[fallthrough]];
    default:
      return std::ranges::any_of(expression->operands, is_untyped);
  }
}

// Counts shared subtrees once per use, and stops at `budget`.
bool fits_node_budget(const BoundExpression& expression, int& budget) {
  return --budget >= 0 && std::ranges::all_of(expression.operands, [&](const ExpressionPtr& operand) {
    return fits_node_budget(*operand, budget);
  });
}

class OutcomeEvaluator {
 public:
  OutcomeEvaluator(const ColumnIdSet& columns, Outcomes assumed) : columns_(columns), assumed_(assumed) {}

  Outcomes evaluate(const ExpressionPtr& expression) {
    if (const auto known = results_.find(expression.get()); known != results_.end()) return known->second;
    std::vector<Outcomes> operands;
    for (const ExpressionPtr& operand : expression->operands) operands.push_back(evaluate(operand));
    return results_[expression.get()] = apply_operation(expression, operands);
  }

 private:
  Outcomes apply_operation(const ExpressionPtr& expression, const std::vector<Outcomes>& operands) const {
    const auto propagate_null = [](bool is_null) { return is_null ? kNullOutcome : kAnyOutcome; };
    using enum ExpressionKind;
    switch (expression->kind) {
      case column:
        return columns_.contains(expression->column_id) ? assumed_ : kAnyOutcome;
      case null_literal:
        return kNullOutcome;
      case boolean_literal:
        return expression->name == "true" ? kTrueOutcome : kFalseOutcome;
      case comparison:
      case arithmetic:
        return propagate_null(expression->name != "<=>" && std::ranges::contains(operands, kNullOutcome));
      case cast:
      case in_list:
      case between:
        return propagate_null(operands[0] == kNullOutcome);
      case logical_not:
        return negate(operands[0]);
      case logical_and:
        return std::ranges::fold_left(operands, kTrueOutcome, apply_and);
      case logical_or:
        return std::ranges::fold_left(operands, kFalseOutcome,
                                      [](Outcomes a, Outcomes b) { return negate(apply_and(negate(a), negate(b))); });
      case searched_case:
        return apply_case(operands);
      case call:
        if (expression->name == "isnull") return test_null(operands[0]);
        if (expression->name == "isnotnull") return negate(test_null(operands[0]));
        return propagate_null(is_call_among(expression, kNullPropagatingFunctions) && operands[0] == kNullOutcome);
      default:
        return kAnyOutcome;
    }
  }

  static Outcomes include_if(bool is_possible, Outcomes outcome) { return is_possible ? outcome : 0; }

  static Outcomes negate(Outcomes a) {
    return (a & kNullOutcome) | include_if((a & kTrueOutcome) != 0, kFalseOutcome) |
           include_if((a & kFalseOutcome) != 0, kTrueOutcome);
  }

  static Outcomes test_null(Outcomes a) {
    return include_if((a & kNullOutcome) != 0, kTrueOutcome) | include_if(a != kNullOutcome, kFalseOutcome);
  }

  static Outcomes apply_and(Outcomes a, Outcomes b) {
    return (a & b & kTrueOutcome) | ((a | b) & kFalseOutcome) |
           include_if(a != kFalseOutcome && b != kFalseOutcome, (a | b) & kNullOutcome);
  }

  static Outcomes apply_case(const std::vector<Outcomes>& operands) {
    Outcomes result = 0;
    for (size_t i = 0; i + 1 < operands.size(); i += 2) {
      result |= include_if((operands[i] & kTrueOutcome) != 0, operands[i + 1]);
      if (operands[i] == kTrueOutcome) return result;
    }
    return result | (operands.size() % 2 == 1 ? operands.back() : kNullOutcome);
  }

  const ColumnIdSet& columns_;
  Outcomes assumed_;
  std::unordered_map<const BoundExpression*, Outcomes> results_;
};

}  // namespace

bool is_volatile(const ExpressionPtr& expression) {
  return expression && has_subexpression(expression, [](const ExpressionPtr& current) {
           return is_call_among(current, kVolatileFunctions);
         });
}

bool can_fail(const ExpressionPtr& expression, ErrorPolicy policy) {
  return is_volatile(expression) || has_subexpression(expression, [&](const ExpressionPtr& current) {
           const bool may_report = is_call_among(current, kCheckingFunctions) ||
                                   (policy != ErrorPolicy::lenient && may_report_invalid_value(current));
           return may_report && !reads_no_column(current);
         });
}

bool is_constant(const ExpressionPtr& expression) { return reads_no_column(expression) && !is_volatile(expression); }

bool reads_only_columns(const ExpressionPtr& expression, const ColumnIdSet& columns) {
  return !has_subexpression(expression, [&](const ExpressionPtr& current) {
    return is_column_reference(current) && !columns.contains(current->column_id);
  });
}

bool is_call_of(const ExpressionPtr& expression, std::string_view function_name) {
  return expression->kind == ExpressionKind::call && expression->name == function_name;
}

bool is_equi_condition(const ExpressionPtr& condition) {
  return condition->kind == ExpressionKind::comparison && has_name("= == <=>", condition->name) &&
         std::ranges::none_of(condition->operands, reads_no_column) && !is_volatile(condition);
}

ExpressionPtr try_substitute_columns(ExpressionBuilder& builder, const ExpressionPtr& expression,
                                     const ColumnSubstitutions& substitutions) {
  bool inserts_computation = false;
  bool inserts_constant = false;
  ColumnIdSet columns;
  collect_columns(expression, columns);
  for (const ColumnId id : columns) {
    const auto entry = substitutions.find(id);
    if (entry == substitutions.end() || is_volatile(entry->second)) return nullptr;
    inserts_computation = inserts_computation || !is_column_reference(entry->second);
    inserts_constant = inserts_constant || reads_no_column(entry->second);
  }
  ExpressionPtr result = substitute_columns(expression, substitutions);
  constexpr int kMaxSubstitutedNodes = 200;
  if (int budget = kMaxSubstitutedNodes; inserts_computation && !fits_node_budget(*result, budget)) return nullptr;
  if (!inserts_constant) return result;
  // A literal is not interchangeable with a column: it decides how untyped text is read, and functions validate it.
  if (has_subexpression(result, is_untyped)) return nullptr;
  try {
    return builder.get_node(result).type == expression->type ? result : nullptr;
  } catch (const UsageError&) {
    return nullptr;
  }
}

Outcomes get_outcomes(const ExpressionPtr& expression, const ColumnIdSet& columns, Outcomes assumed) {
  return OutcomeEvaluator(columns, assumed).evaluate(expression);
}

}  // namespace hiveless::optimizer
