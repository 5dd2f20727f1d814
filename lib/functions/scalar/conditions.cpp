// Functions that test for NULL or choose among their arguments.
#include "common/format.hpp"
#include "functions/kernel/kernel.hpp"
#include "functions/operators/conversions.hpp"
#include "functions/operators/operators.hpp"
#include "functions/registry.hpp"

namespace hiveless {
namespace {

const Node& build_if(Arguments& call) { return make_case(call.expressions, call.nodes); }
const Node& build_coalesce(Arguments& call) { return make_coalesce(call.expressions, call.nodes); }
const Node& build_isnull(Arguments& call) { return is_null(call.expressions, call[0]); }
const Node& build_isnotnull(Arguments& call) { return make_not(call.expressions, is_null(call.expressions, call[0])); }

const Node& build_nullif(Arguments& call) {
  return make_case(call.expressions,
                   {&compare(call.expressions, kEqual, call[0], call[1]), &call.expressions.null(), &call[0]});
}

// The error is not a row error, because no option may turn it into NULL.
const Node& build_count_check(Arguments& call) {
  return call.expressions.add_condition(call.name, call.nodes, [](KernelContext& check) {
    const Vector counts = check.operand(0);
    for (size_t i = 0; i < counts.size; ++i) {
      if (counts.is_null(i) || counts.integers()[i] <= 1) continue;
      throw Error(format_text("the scalar subquery {} returns more than one row", quote_for_message(check.node.label)));
    }
    return make_filled_array(counts.size, kTrue, check.arena());
  });
}

const Node& build_present(Arguments& call) {
  return call.expressions.add_condition(call.name, call.nodes, [](KernelContext& present) {
    const auto columns = present.arena().allocate_array<Vector>(present.node.operands.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      columns[i] = present.operand(i);
      if (is_text(columns[i].type)) columns[i].type = kUntypedTextType;  // in which empty text is NULL
    }
    const TriStateVector truths(combine_null_masks(columns, present.size(), present.arena()), present.size());
    for (uint8_t& value : truths) value ^= kTrue;
    return truths;
  });
}

Vector compute_assert_true(KernelContext& call) {
  const TriStateVector truths = call.evaluation.test(*call.node.operands[0], call.rows);
  for (size_t i = 0; i < truths.size(); ++i) {
    if (truths[i] == kTrue) continue;
    // Lenient reading ignores the other kinds of errors.
    call.evaluation.batch.report_error(
        call.rows[i], {RowErrorKind::unwritable, {}, {}, "the condition of assert_true() does not hold"});
  }
  return make_null_vector(call.node.type, call.size(), call.arena());
}

// Builds a balanced tree of comparisons, which keeps the nesting shallow.
const Node& select_extreme(ExpressionSet& expressions, Comparison preferred_order,
                           std::span<const Node* const> values) {
  if (values.size() == 1) return *values[0];
  const Node& a = select_extreme(expressions, preferred_order, values.first(values.size() / 2));
  const Node& b = select_extreme(expressions, preferred_order, values.subspan(values.size() / 2));
  const Node& is_second_better = compare(expressions, preferred_order, b, a);
  return make_case(expressions,
                   {&is_second_better, &b, &make_not(expressions, is_second_better), &a, &expressions.null()});
}

template <Comparison kPreferredOrder>
const Node& build_extreme(Arguments& call) {
  const auto any = [&](bool (*test)(LogicalType)) {
    return std::any_of(call.nodes.begin(), call.nodes.end(), [&](const Node* node) { return test(node->type); });
  };
  if (any(is_numeric)) {
    for (const Node*& node : call.nodes) node = &as_number(call.expressions, *node);
  }
  return select_extreme(call.expressions, kPreferredOrder, call.nodes);
}

constexpr auto kConditionFunctions = std::to_array<Function>({
    {"if", "if(condition, a, b)", "a where the condition is true, else b.", "caa", build_if},
    {"coalesce", "coalesce(a, ...)", "The first argument that is not NULL.", "a*", build_coalesce},
    {"nvl ifnull", "nvl(a, b)", "a, or b where a is NULL.", "aa", build_coalesce},
    {"nullif", "nullif(a, b)", "a, or NULL where a equals b.", "aa", build_nullif},
    {"sq_count_check", "sq_count_check(n)",
     "True, or an error if n exceeds 1. It checks the rows of a scalar subquery.", "i", build_count_check},
    {"greatest", "greatest(a, b, ...)", "The largest argument; NULL if any is NULL.", "aa*", build_extreme<kGreater>},
    {"least", "least(a, b, ...)", "The smallest argument; NULL if any is NULL.", "aa*", build_extreme<kLess>},
    {"present", "present(a, ...)", "Whether no argument is NULL or empty.", "a*", build_present},
    {"assert_true",
     "assert_true(condition)",
     "NULL; an error unless the condition is true.",
     "c",
     {kBooleanType, compute_assert_true}},
    {"isnull", "isnull(a)", "Whether a is NULL.", "a", build_isnull},
    {"isnotnull", "isnotnull(a)", "Whether a is not NULL.", "a", build_isnotnull},
});

}  // namespace

Functions get_condition_functions() { return kConditionFunctions; }

}  // namespace hiveless
