// Computes the output columns that later operators read.
#include "execution/operators/operators.hpp"
#include "execution/projector.hpp"

namespace hiveless {
namespace {

Expressions prune_expressions(Expressions expressions, const OperatorSetup& setup) {
  for (size_t i = 0; i < expressions.size(); ++i) {
    if (!setup.required.contains(setup.node.columns[i].id)) expressions[i] = nullptr;
  }
  return expressions;
}

class ProjectOperator : public StreamingOperator {
 public:
  ProjectOperator(const ProjectNode& project, const OperatorSetup& setup)
      : StreamingOperator(setup.next),
        projector_(setup.get_input_columns(), prune_expressions(project.expressions, setup),
                   get_schema(setup.node.columns)) {}

  void consume(Batch& batch, Selection rows, Task& task) override {
    ProjectedBatch projected = projector_.project(batch, rows);
    get_next().consume(projected, rows, task);
  }

 private:
  Projector projector_;
};

}  // namespace

std::unique_ptr<Operator> make_operator(const ProjectNode& project, const OperatorSetup& setup) {
  return std::make_unique<ProjectOperator>(project, setup);
}

}  // namespace hiveless
