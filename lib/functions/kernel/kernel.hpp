// The loops that functions share. Each gives NULL where any operand is NULL, and calls `f` for the other rows.
#pragma once

#include "functions/kernel/node.hpp"

namespace hiveless {

// A new array with 1 where any of the columns is NULL.
uint8_t* combine_null_masks(std::span<const Vector> columns, size_t size, Arena& arena);

// `f(i)` returns a Value or an optional Value.
template <typename Value, typename F>
[[gnu::flatten]] Vector map_values(KernelContext& call, std::span<const Vector> operands, PhysicalType physical_type,
                                   F f) {
  uint8_t* nulls = combine_null_masks(operands, call.size(), call.arena());
  const Vector result = allocate_vector(call.node.type, physical_type, call.size(), call.arena(), nulls);
  auto* values = static_cast<Value*>(result.values);
  for (size_t i = 0, size = call.size(); i < size; ++i) {
    if (nulls[i] != 0) {
      values[i] = Value{};
    } else if constexpr (std::is_convertible_v<decltype(f(i)), Value>) {
      values[i] = f(i);
    } else if (const auto value = f(i)) {
      values[i] = *value;
    } else {
      values[i] = Value{};
      nulls[i] = 1;
    }
  }
  return result;
}

template <typename F>
Vector map_integers(KernelContext& call, std::span<const Vector> operands, F f) {
  return map_values<int64_t>(call, operands, PhysicalType::decimal64, f);
}

template <typename F>
Vector map_reals(KernelContext& call, std::span<const Vector> operands, F f) {
  return map_values<double>(call, operands, PhysicalType::float64, f);
}

template <typename F>
Vector map_numbers(KernelContext& call, std::span<const Vector> operands, F f) {
  return compact_vector(map_values<Number>(call, operands, PhysicalType::number, f), call.arena());
}

template <typename F>
Vector map_lists(KernelContext& call, std::span<const Vector> operands, F f) {
  return map_values<StringSpan>(call, operands, PhysicalType::list, f);
}

// `f(i)` returns padded text, or kNullText.
template <typename F>
Vector map_text(KernelContext& call, std::span<const Vector> operands, F f) {
  uint8_t* nulls = combine_null_masks(operands, call.size(), call.arena());
  const auto cells = call.arena().allocate_array<std::string_view>(call.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string_view result = nulls[i] == 0 ? f(i) : kNullText;
    cells[i] = result;
    if (is_null_text(result)) nulls[i] = 1;
  }
  return make_text_vector(cells, call.node.type, drop_unused_mask(nulls, cells.size()));
}

// Calls `f(cell)` for every entry of a text vector, including the masked ones, for which the result is unknown.
template <typename F>
[[gnu::flatten]] TriStateVector test_cells(KernelContext& call, const Vector& text, F f) {
  const TriStateVector truths = call.allocate_truths();
  const StringSpan cells = text.text;
  for (size_t i = 0; i < cells.size(); ++i) truths[i] = truth(f(cells[i]), false);
  if (const uint8_t* nulls = text.nulls) {
    for (size_t i = 0; i < truths.size(); ++i) truths[i] |= nulls[i] * kUnknown;
  }
  return truths;
}

// Builds new text values end to end in the arena, and rejects one longer than kMaxRowBytes.
class TextBuilder {
 public:
  explicit TextBuilder(KernelContext& call) : call_(call) {}

  // Reserves `size` more bytes, plus padding; false if the value would be too long. Follow with set_end().
  bool reserve(size_t size) { return size < static_cast<size_t>(limit_ - end_) || grow(size); }
  char* end() const { return end_; }
  void set_end(char* end) { end_ = end; }

  void append(std::string_view padded) {
    if (reserve(padded.size())) end_ = copy_padded(end_, padded);
  }
  void append_unpadded(std::string_view text) {
    if (reserve(text.size())) end_ += text.copy(end_, text.size());
  }

  // Ends the value of row `i`. One that is too long is a row error, and NULL.
  std::string_view finish(size_t i) {
    if (too_long_) [[unlikely]] {
      return report_too_long(i);
    }
    const char* start = std::exchange(start_, end_);
    return start == end_ ? kEmptyText : std::string_view(start, end_);
  }

 private:
  bool grow(size_t size);
  std::string_view report_too_long(size_t i);

  KernelContext& call_;
  char* start_ = nullptr;
  char* end_ = nullptr;
  char* limit_ = nullptr;
  bool too_long_ = false;
};

// Returns `result`. If it is empty because it needs too many digits, reports an error for row `i`.
std::optional<Number> check_exact_result(KernelContext& call, size_t i, const std::optional<Number>& result);

}  // namespace hiveless
