// Finds expressions in a list by structural equality, in constant time.
#pragma once

#include <optional>
#include <unordered_map>

#include "expression/bound_expression.hpp"

namespace hiveless::sql {

// Equal expressions have equal hashes. Only the top levels of the tree are read.
size_t hash_expression(const BoundExpression& expression, size_t depth = 4);

class ExpressionIndex {
 public:
  // Keeps the first index of equal expressions.
  void add_expression(const ExpressionPtr& expression, size_t index) { indices_.try_emplace(expression, index); }

  std::optional<size_t> find_index(const ExpressionPtr& expression) const {
    const auto entry = indices_.find(expression);
    return entry == indices_.end() ? std::nullopt : std::optional(entry->second);
  }

 private:
  struct Hash {
    size_t operator()(const ExpressionPtr& expression) const { return hash_expression(*expression); }
  };
  struct Equal {
    bool operator()(const ExpressionPtr& left, const ExpressionPtr& right) const {
      return is_same_expression(left, right);
    }
  };

  std::unordered_map<ExpressionPtr, size_t, Hash, Equal> indices_;
};

}  // namespace hiveless::sql
