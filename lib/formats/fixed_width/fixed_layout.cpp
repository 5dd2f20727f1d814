#include "formats/fixed_width/fixed_layout.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <optional>
#include <unordered_set>

// The library truncates long file names deliberately.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-truncation"
#endif
#define CSV_IO_NO_THREAD
#include <libfccp/csv.h>
#pragma GCC diagnostic pop

#include "common/bytes.hpp"
#include "common/error.hpp"
#include "common/format.hpp"
#include "common/limits.hpp"
#include "formats/lines.hpp"
#include "formats/text.hpp"
#include "io/input_stream.hpp"
#include "types/schema.hpp"

namespace hiveless {
namespace {

using LayoutRow = std::array<std::string, 3>;
constexpr std::array<std::string_view, 3> kLayoutColumnNames{"name", "start", "width"};

// Reads the rows of a layout file. The library requires the separator at compile time.
template <char Separator>
class LayoutReader {
 public:
  LayoutReader(std::string_view text, const std::string& file) : file_(file), csv_(file, text.begin(), text.end()) {}

  SourceLocation get_location() const { return {file_, csv_.get_file_line()}; }

  bool read_row(LayoutRow& row) {
    try {
      return csv_.read_row(row[0], row[1], row[2]);
    } catch (const io::error::base&) {
      throw Error(get_location(), "each row of a layout has three cells: name,start,width");
    }
  }

 private:
  const std::string& file_;
  io::CSVReader<3, io::trim_chars<' '>, io::double_quote_escape<Separator, '"'>, io::throw_on_overflow,
                io::empty_line_comment>
      csv_;
};

// Returns the indices of the name, start and width columns if `row` is the header.
std::optional<std::array<size_t, 3>> find_header_indices(LayoutRow row) {
  for (std::string& cell : row) cell = fold_name(cell);
  std::array<size_t, 3> header_indices{};
  for (size_t i = 0; i < header_indices.size(); ++i) {
    header_indices[i] = std::find(row.begin(), row.end(), kLayoutColumnNames[i]) - row.begin();
    if (header_indices[i] == row.size()) return std::nullopt;
  }
  return header_indices;
}

size_t parse_layout_number(std::string_view column_name, std::string_view cell, const SourceLocation& location) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(cell.begin(), cell.end(), number);
  if (error != std::errc() || end != cell.end() || number < 1 || number > kMaxRowBytes) {
    throw Error(location, format_text("the {} {} is not an integer from 1 to {}", column_name, quote_for_message(cell),
                                      kMaxRowBytes));
  }
  return number;
}

template <char Separator>
FixedLayout read_layout_rows(std::string_view text, const std::string& file) {
  LayoutReader<Separator> reader(text, file);
  FixedLayout layout;
  std::unordered_set<std::string> names;
  std::array<size_t, 3> indices{0, 1, 2};
  for (LayoutRow row; reader.read_row(row);) {
    if (row[0].empty() && row[1].empty() && row[2].empty()) continue;
    if (const auto header_indices = layout.empty() ? find_header_indices(row) : std::nullopt) {
      indices = *header_indices;
      continue;
    }
    const std::string& name = row[indices[0]];
    if (name.empty()) throw Error(reader.get_location(), "the field has no name");
    if (!names.insert(name).second)
      throw Error(reader.get_location(), format_text("the name {} is used twice", quote_for_message(name)));
    if (layout.size() == kMaxColumns)
      throw Error(reader.get_location(), format_text("more than {} fields", kMaxColumns));
    layout.push_back({name, parse_layout_number("start", row[indices[1]], reader.get_location()) - 1,
                      parse_layout_number("width", row[indices[2]], reader.get_location())});
  }
  return layout;
}

}  // namespace

FixedLayout read_fixed_layout(const std::string& file, const std::string& data_encoding) {
  std::string text = read_text_file(file);
  if (!is_utf8(text) && !data_encoding.empty()) text = read_text_file(file, data_encoding);
  if (!is_utf8(text)) {
    const EncodingErrorText error_text(data_encoding);
    throw Error(SourceLocation{file}, format_text("the layout {}; {}", error_text.problem, error_text.advice));
  }

  // The CSV reader does not accept a lone CR as a line end.
  std::string lines;
  for (LineSplitter splitter(text); !splitter.done();) lines.append(splitter.next()).push_back('\n');

  // The last separator is between two numbers, so it cannot be part of a name.
  const size_t last = lines.find_last_of(",;\t");
  const char separator = last != std::string::npos ? lines[last] : ',';
  const auto read_rows = separator == ';'    ? read_layout_rows<';'>
                         : separator == '\t' ? read_layout_rows<'\t'>
                                             : read_layout_rows<','>;
  FixedLayout layout = read_rows(lines, file);
  if (layout.empty()) throw Error(SourceLocation{file}, "the layout has no fields; it needs rows of name,start,width");
  return layout;
}

}  // namespace hiveless
