// Narrows the selection vector. No column is copied, and only those in the condition are parsed.
#include "execution/operators/operators.hpp"
#include "expression/expression_compiler.hpp"

namespace hiveless {
namespace {

class FilterOperator : public StreamingOperator {
 public:
  FilterOperator(const FilterNode& filter, const OperatorSetup& setup)
      : StreamingOperator(setup.next),
        compiler_(setup.get_input_columns()),
        conjuncts_(compiler_.compile_condition(filter.condition)) {}

  void consume(Batch& batch, Selection rows, Task& task) override {
    get_next().consume(batch, compiler_.get_expression_set().select(conjuncts_, batch, rows), task);
  }

 private:
  ExpressionCompiler compiler_;
  Nodes conjuncts_;
};

}  // namespace

std::unique_ptr<Operator> make_operator(const FilterNode& filter, const OperatorSetup& setup) {
  return std::make_unique<FilterOperator>(filter, setup);
}

}  // namespace hiveless
