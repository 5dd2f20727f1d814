#include "functions/kernel/kernel.hpp"

#include "common/format.hpp"
#include "common/limits.hpp"

namespace hiveless {

uint8_t* combine_null_masks(std::span<const Vector> columns, size_t size, Arena& arena) {
  const auto words = make_filled_array<uint64_t>((size + 7) / 8, 0, arena);
  auto* nulls = reinterpret_cast<uint8_t*>(words.data());
  for (const Vector& column : columns) {
    if (column.type.id == TypeId::untyped_text) {
      const StringSpan cells = column.text;
      for (size_t i = 0; i < size; ++i) nulls[i] |= static_cast<uint8_t>(cells[i].empty());
    }
    if (column.nulls == nullptr) continue;
    const char* bytes = reinterpret_cast<const char*>(column.nulls);
    for (size_t i = 0; i < words.size(); ++i) words[i] |= load<uint64_t>(bytes + 8 * i);
  }
  return nulls;
}

bool TextBuilder::grow(size_t size) {
  constexpr size_t kBatchLimit = 32 * kMaxRowBytes;
  const size_t used = end_ - start_;
  too_long_ = too_long_ || size > kMaxRowBytes - used;
  if (too_long_) return false;
  if (call_.arena().bytes() > kBatchLimit) {
    throw Error(format_text("{} makes more than {} MB of text from one batch of rows",
                            quote_for_message(call_.node.label), kBatchLimit >> 20));
  }
  const size_t initial_capacity = std::min<size_t>(call_.size() * 64, 32 << 10);
  const size_t capacity = std::min(std::max(2 * used + size, initial_capacity), kMaxRowBytes) + 1;
  char* block = call_.arena().allocate_for_copies(capacity);
  end_ = std::copy(start_, end_, block);
  start_ = block;
  limit_ = block + capacity;
  return true;
}

std::string_view TextBuilder::report_too_long(size_t i) {
  too_long_ = false;
  end_ = start_;
  const std::string problem = format_text("the result of {} is longer than the limit of {} MB",
                                          quote_for_message(call_.node.label), kMaxRowBytes >> 20);
  call_.evaluation.batch.report_error(call_.rows[i], {RowErrorKind::unwritable, {}, {}, problem});
  return kNullText;
}

std::optional<Number> check_exact_result(KernelContext& call, size_t i, const std::optional<Number>& result) {
  if (result) return result;
  const std::string problem =
      format_text("the result of {} does not fit {} digits", quote_for_message(call.node.label), kMaxDigits);
  call.evaluation.batch.report_error(
      call.rows[i], {RowErrorKind::value, {}, {}, problem, "cast(x as double) works to 15 digits at any size"});
  return std::nullopt;
}

}  // namespace hiveless
