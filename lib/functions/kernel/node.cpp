#include "functions/kernel/node.hpp"

#include "common/check.hpp"
#include "vector/null_marker.hpp"

namespace hiveless {
namespace {

Vector convert_truths_to_vector(TriStateVector truths, Arena& arena) {
  const Vector column = allocate_vector(kBooleanType, PhysicalType::decimal64, truths.size(), arena);
  int64_t* values = column.integers();
  uint8_t* nulls = column.nulls;
  for (size_t i = 0; i < truths.size(); ++i) {
    values[i] = static_cast<int64_t>(truths[i] == kTrue);
    nulls[i] = truths[i] >> 1;
  }
  return column;
}

TriStateVector convert_vector_to_truths(const Vector& column, Arena& arena) {
  const TriStateVector truths = arena.allocate_array<uint8_t>(column.size);
  const int64_t* values = column.integers();
  const uint8_t* nulls = column.nulls;
  for (size_t i = 0; i < truths.size(); ++i) truths[i] = truth(values[i] != 0, nulls[i] != 0);
  return truths;
}

// Detects a kernel that loses a NULL, or that masks text from which a value could be parsed.
bool has_consistent_mask(const Vector& vector) {
  for (size_t i = 0; is_text(vector.type) && i < vector.size; ++i) {
    const std::string_view text = vector.text[i];
    if (vector.is_masked(i) ? !is_empty_or_null_marker(text) : is_null_text(text)) return false;
  }
  return true;
}

}  // namespace

Vector EvaluationContext::compute(const Node& node, Selection rows) {
  KernelContext call{*this, node, rows};
  Vector column = node.decide ? convert_truths_to_vector(node.decide(call), arena) : node.compute(call);
  column.type = node.type;
  HIVELESS_DEBUG_CHECK(has_consistent_mask(column));
  return column;
}

Vector EvaluationContext::value(const Node& node, Selection rows) {
  if (rows.empty()) return make_null_vector(node.type, 0, arena);
  if (node.constant) return rows.size() == 1 ? *node.constant : repeat_value(*node.constant, rows.size(), arena);
  if (!node.slot || *node.slot >= cache_.size()) return compute(node, rows);
  CachedValue& kept = cache_[*node.slot];
  if (const auto subset = select_subset(kept.column, kept.rows, rows, arena)) return *subset;
  kept = {rows, compute(node, rows)};
  return kept.column;
}

TriStateVector EvaluationContext::test(const Node& node, Selection rows) {
  if (!node.decide || node.slot || rows.empty()) return convert_vector_to_truths(value(node, rows), arena);
  KernelContext call{*this, node, rows};
  return node.decide(call);
}

std::span<const Vector> KernelContext::operands() const {
  const auto columns = arena().allocate_array<Vector>(node.operands.size());
  for (size_t i = 0; i < columns.size(); ++i) columns[i] = operand(i);
  return columns;
}

Selection filter_selection(Selection rows, TriStateVector truths, uint8_t expected, bool equal, Arena& arena) {
  const auto kept = arena.allocate_array<uint32_t>(rows.size());
  const auto keep_if = [&](auto test) {
    size_t count = 0;
    for (size_t i = 0; i < rows.size(); ++i) {
      kept[count] = rows[i];
      count += static_cast<size_t>(test(truths[i], expected));
    }
    return kept.first(count);
  };
  return equal ? keep_if(std::equal_to<>()) : keep_if(std::not_equal_to<>());
}

}  // namespace hiveless
