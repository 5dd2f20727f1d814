// One step of a compiled expression, and its evaluation for some rows of a batch.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "vector/batch.hpp"

namespace hiveless {

// One byte a row. The unknown bit overrides the true bit, so `not` only flips the latter.
using TriStateVector = std::span<uint8_t>;
inline constexpr uint8_t kFalse = 0;
inline constexpr uint8_t kTrue = 1;
inline constexpr uint8_t kUnknown = 2;

inline uint8_t truth(bool holds, bool is_null) { return static_cast<uint8_t>(holds) | (is_null ? kUnknown : 0); }

class KernelContext;
using ValueKernel = std::function<Vector(KernelContext&)>;
using PredicateKernel = std::function<TriStateVector(KernelContext&)>;

struct Node {
  LogicalType type;
  std::string_view label{};  // its text, for messages
  std::vector<const Node*> operands{};
  ValueKernel compute{};
  PredicateKernel decide{};  // instead of `compute`, for a condition
  std::optional<Vector> constant{};
  std::optional<size_t> column{};  // set if the node only reads this column
  bool is_untyped_null = false;
  bool is_choice = false;
  size_t id = 0;
  size_t depth = 0;

  // These change while the ExpressionSet is built.
  mutable size_t uses = 0;
  mutable std::optional<size_t> slot{};  // its index in the cache of an EvaluationContext, if it has several uses
  mutable const Node* as_number = nullptr;
};

using Nodes = std::vector<const Node*>;

// One evaluation. It computes a node with several uses once, unless a later use needs rows that the first did not.
class EvaluationContext {
 public:
  EvaluationContext(Batch& batch, Arena& arena, size_t slots) : batch(batch), arena(arena), cache_(slots) {}

  Vector value(const Node& node, Selection rows);
  TriStateVector test(const Node& node, Selection rows);

  Batch& batch;
  Arena& arena;

 private:
  struct CachedValue {
    Selection rows;
    Vector column;
  };

  Vector compute(const Node& node, Selection rows);

  std::vector<CachedValue> cache_;
};

// The argument of a kernel. Operands are evaluated lazily, which lets conditions guard them.
class KernelContext {
 public:
  EvaluationContext& evaluation;
  const Node& node;
  Selection rows;

  size_t size() const { return rows.size(); }
  Arena& arena() const { return evaluation.arena; }
  Vector operand(size_t index) const { return evaluation.value(*node.operands[index], rows); }
  std::span<const Vector> operands() const;
  TriStateVector allocate_truths() const { return arena().allocate_array<uint8_t>(size()); }

  // Reports a row error for entry `i`, under the label of `source_node`.
  void report_error(size_t i, const Node& source_node, std::string_view value, std::string_view problem,
                    std::string_view advice = {}) const {
    evaluation.batch.report_error(rows[i], {RowErrorKind::value, source_node.label, value, problem, advice});
  }
};

// The entries of `rows` whose truth is, or is not, `expected`.
Selection filter_selection(Selection rows, TriStateVector truths, uint8_t expected, bool equal, Arena& arena);

}  // namespace hiveless
