// The columns of `extfields --timestamp`: views into one stamp of ten digits a row.

#include "common/format.hpp"
#include "functions/operators/conversions.hpp"
#include "functions/registry.hpp"
#include "types/date.hpp"
#include "types/digits.hpp"
#include "types/number_text.hpp"
#include "vector/conversion.hpp"

namespace hiveless {
namespace {

constexpr size_t kStampDigits = 10;

// Each value as text that starts with yyyyMMddHH, which fourteen digits already are.
Vector compute_stamps(KernelContext& call) {
  const StringSpan cells = call.operand(0).text;
  const ParseResult parsed = parse_times(cells, call.arena());
  report_invalid_values(call.node.operands[0]->label, kTimestampType, cells, parsed.invalid_indices,
                        call.evaluation.batch, call.rows);
  const auto stamps = call.arena().allocate_array<std::string_view>(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    const std::string_view cell = cells[i];
    if (parsed.column.nulls[i] != 0) {
      stamps[i] = kNullText;
    } else if (cell.size() == 14 &&
               (non_digits(load_digits(cell.data())) | non_digits(load_digits(cell.data() + 6))) == 0) {
      stamps[i] = cell;
    } else {
      const int64_t seconds = number_to_time(parsed.column.number(i)).seconds;
      const CivilDate date = civil_date(seconds);
      char* stamp = call.arena().allocate(16);
      print_unsigned(print_unsigned(stamp, date.year * 10'000 + date.month * 100 + date.day, 8),
                     second_of_day(seconds) / 3600, 2);
      stamps[i] = {stamp, kStampDigits};
    }
  }
  return make_text_vector(stamps, kUntypedTextType, drop_unused_mask(parsed.column.nulls, stamps.size()));
}

const Node& make_stamp_slice(ExpressionSet& expressions, const Node& stamps, size_t start, size_t size) {
  return expressions.add(format_text("slice {}", start), kUntypedTextType, {&stamps}, [=](KernelContext& call) {
    const Vector operand = call.operand(0);
    const StringSpan stamp_texts = operand.text;
    const auto slices = call.arena().allocate_array<std::string_view>(stamp_texts.size());
    for (size_t i = 0; i < stamp_texts.size(); ++i) {
      slices[i] =
          stamp_texts[i].size() < kStampDigits ? kNullText : std::string_view(stamp_texts[i].data() + start, size);
    }
    return make_text_vector(slices, kUntypedTextType, operand.nulls);
  });
}

}  // namespace

std::array<const Node*, 4> timestamp_parts(ExpressionSet& expressions, const Node& column) {
  const Node& stamps = expressions.add("stamps", kUntypedTextType, {&as_string(expressions, column)}, compute_stamps);
  return {&make_stamp_slice(expressions, stamps, 0, 4), &make_stamp_slice(expressions, stamps, 4, 2),
          &make_stamp_slice(expressions, stamps, 6, 2), &make_stamp_slice(expressions, stamps, 8, 2)};
}

}  // namespace hiveless
