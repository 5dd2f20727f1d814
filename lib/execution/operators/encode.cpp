// Encodes runs of columns as output text, which later operators carry as opaque bytes.
#include "execution/operators/appending_operator.hpp"
#include "execution/operators/operators.hpp"
#include "expression/expression_compiler.hpp"
#include "formats/row_encoder.hpp"

namespace hiveless {
namespace {

Vector encode_run(const RowEncoder& encoder, Batch& batch, Selection rows) {
  return make_text_vector(rows.empty() ? StringSpan() : encoder.encode(batch, rows), kEncodedTextType);
}

class LazilyEncodedBatch : public ProjectedBatch {
 public:
  LazilyEncodedBatch(Batch& parent, const Schema& schema, std::span<const size_t> sources,
                     std::span<const RowEncoder> encoders)
      : ProjectedBatch(parent, schema, sources, {}, {}), input_(parent), encoders_(encoders) {}

  Vector get_vector(size_t column, Selection rows) override {
    const size_t input_width = input_.schema().size();
    if (column < input_width) return input_.get_vector(column, rows);
    return encode_run(encoders_[column - input_width], input_, rows);
  }

 private:
  Batch& input_;
  std::span<const RowEncoder> encoders_;
};

class EncodeOperator : public AppendingOperator {
 public:
  EncodeOperator(const EncodeNode& encode, const OperatorSetup& setup)
      : AppendingOperator(setup), is_lazy_(encode.is_lazy) {
    const ExpressionCompiler input(setup.get_input_columns());
    for (const BoundColumns& run : encode.runs) {
      std::vector<OutputColumn> columns;
      for (const BoundColumn& column : run) columns.push_back({column.field, input.get_column_index(column.id)});
      encoders_.emplace_back(encode.dialect, std::move(columns), encode.row_width);
    }
  }

  void consume(Batch& batch, Selection rows, Task& task) override {
    if (is_lazy_) {
      // Errors must not depend on which rows are requested, as that varies with the thread count.
      for (const RowEncoder& encoder : encoders_) encoder.check(batch, rows);
      LazilyEncodedBatch encoded(batch, schema_, sources_, encoders_);
      return get_next().consume(encoded, rows, task);
    }
    std::vector<Vector> runs;
    for (const RowEncoder& encoder : encoders_) runs.push_back(encode_run(encoder, batch, rows));
    emit(batch, rows, std::move(runs), task);
  }

 private:
  bool is_lazy_;
  std::vector<RowEncoder> encoders_;
};

}  // namespace

std::unique_ptr<Operator> make_operator(const EncodeNode& encode, const OperatorSetup& setup) {
  return std::make_unique<EncodeOperator>(encode, setup);
}

}  // namespace hiveless
