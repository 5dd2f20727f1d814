// The vector scanner and the cutter against a plain parser that takes one byte at a time.
#include <doctest/doctest.h>

#include <random>
#include <set>

#include "common/simd.hpp"
#include "formats/delimited/delimited_batch.hpp"
#include "formats/delimited/row_boundary_finder.hpp"
#include "memory/buffer.hpp"
#include "vector_targets.hpp"

namespace hiveless {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

struct PlainReading {
  TextRows rows;  // blank lines too
  std::set<size_t> row_ends;
  std::vector<uint32_t> text_after_quotes;
  size_t lines = 0;
  bool ends_inside_quotes = false;
};

PlainReading read_plainly(std::string_view text, CsvDialect dialect) {
  enum class State : uint8_t { field_start, unquoted, quoted, after_quote };
  PlainReading result;
  State state = State::field_start;
  std::vector<std::string> row(1);
  size_t row_start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    const bool starts_crlf = text.substr(at, 2) == "\r\n";
    if (byte == '\n' || (byte == '\r' && !starts_crlf)) ++result.lines;
    if (state == State::quoted) {
      if (byte == '"') {
        state = State::after_quote;
      } else {
        row.back() += byte;
      }
    } else if (byte == '"' && dialect.quoting && state != State::unquoted) {
      if (state == State::after_quote) row.back() += '"';
      state = State::quoted;
    } else if (byte == dialect.separator) {
      row.emplace_back();
      state = State::field_start;
    } else if (byte == '\n' || byte == '\r') {
      state = State::field_start;
      if (starts_crlf) continue;
      result.rows.push_back(std::exchange(row, {""}));
      result.row_ends.insert(row_start = at + 1);
    } else {
      if (state == State::after_quote) result.text_after_quotes.push_back(at);
      row.back() += byte;
      state = State::unquoted;
    }
  }
  result.ends_inside_quotes = state == State::quoted;
  if (row_start < text.size()) result.rows.push_back(row);
  return result;
}

TextRows rows_of_index(std::string_view text, CsvDialect dialect, const StructuralIndex& index) {
  TextRows rows;
  Arena arena;
  uint32_t mark = 0;
  for (size_t row = 0; row < index.row_count; ++row) {
    rows.emplace_back();
    for (; mark < index.row_ends[row + 1]; ++mark) {
      const uint32_t start = index.delimiter_offsets[mark] + 1;
      const std::string_view field = text.substr(start, index.delimiter_offsets[mark + 1] - start);
      rows.back().emplace_back(dialect.quoting ? unquote_field(field, arena) : field);
    }
    if (text.substr(index.delimiter_offsets[mark], 2) == "\r\n") ++mark;
  }
  return rows;
}

// Rich in what is hard: quotes in odd places, all line ends, and stretches long enough to cross blocks of 64.
std::string random_text(std::mt19937& random, size_t most_pieces) {
  const std::vector<std::string> pieces{",",    ",",  "\"", "\"\"", ",\"", "\",", "\n",
                                        "\r\n", "\r", "a",  "bc",   "北",  "\t"};
  std::string text;
  const size_t calm = random() % 4;
  for (size_t count = random() % most_pieces; count > 0; --count) {
    text += random() % 4 < calm ? std::string(random() % 40, 'x') : pieces[random() % pieces.size()];
  }
  return text;
}

// As programs write it, with cells of any length, but for a quote out of place every so many cells.
std::string random_table(std::mt19937& random, size_t cells_per_slip) {
  const std::vector<std::string> quoted_pieces{"\"\"", ",", "\n", "\r\n", "a", "北"};
  const std::vector<std::string> cell_ends{",", ",", "\n", "\r\n"};
  const size_t longest = size_t{1} << random() % 13;
  std::string text;
  while (text.size() < 20'000) {
    std::string cell(random() % longest, 'x');
    if (random() % 2 == 0) {
      for (size_t count = random() % 4; count > 0; --count) cell += quoted_pieces[random() % quoted_pieces.size()];
      cell.insert(0, "\"").append("\"");
    }
    if (random() % cells_per_slip == 0) cell += random() % 2 == 0 ? "x" : "x\"";
    text += cell + cell_ends[random() % cell_ends.size()];
  }
  return text;
}

// With padding that would show if it were read as text.
std::string_view padded_with_traps(const std::string& text, Buffer& buffer) {
  buffer.clear();
  buffer.append(text);
  for (size_t i = 0; i < kPadding; ++i) buffer.put("\",\n\r"[i % 4]);
  return buffer.view().substr(0, text.size());
}

TEST_CASE("the scanner agrees with a plain parser on every vector target") {
  on_each_vector_target([] {
    std::mt19937 random(1);
    StructuralIndex index;
    Buffer buffer;
    for (int round = 0; round < 1500; ++round) {
      const std::string source = round % 15 == 1 ? random_table(random, size_t{1} << random() % 14)
                                                 : random_text(random, round % 25 == 0 ? 4000 : 120);
      const std::string_view text = padded_with_traps(source, buffer);
      const CsvDialect dialect = round % 4 == 0 ? CsvDialect{'\t', false} : CsvDialect{',', true};
      CAPTURE(source);
      const PlainReading expected = read_plainly(text, dialect);
      build_structural_index(text, dialect, index);
      REQUIRE(rows_of_index(text, dialect, index) == expected.rows);
      REQUIRE(index.line_count == expected.lines);
      REQUIRE(index.text_after_quotes == expected.text_after_quotes);
      REQUIRE(index.ends_inside_quotes == expected.ends_inside_quotes);
    }
  });
}

TEST_CASE("chunks cut at every block size give the rows of the whole text") {
  on_each_vector_target([] {
    std::mt19937 random(2);
    StructuralIndex index;
    Buffer buffer;
    for (int round = 0; round < 40; ++round) {
      const std::string text = random_text(random, 40);
      const CsvDialect dialect{',', round % 4 != 0};
      const TextRows expected = read_plainly(text, dialect).rows;
      for (size_t size = 1; size <= text.size(); ++size) {
        CAPTURE(text);
        CAPTURE(size);
        RowBoundaryFinder cutter(dialect, round % 2 == 0);
        TextRows rows;
        for (size_t at = 0, start = 0; at < text.size(); at += size) {
          const size_t cut = cutter.find_last_row_end(std::string_view(text).substr(at, size));
          const size_t end = at + size >= text.size() ? text.size() : at + cut;
          if (end == at) continue;
          const std::string_view chunk = padded_with_traps(text.substr(start, end - start), buffer);
          build_structural_index(chunk, dialect, index);
          for (auto& row : rows_of_index(chunk, dialect, index)) rows.push_back(std::move(row));
          start = end;
        }
        REQUIRE(rows == expected);
      }
    }
  });
}

TEST_CASE("the cutter finds the last row end of a large block from near its end") {
  std::mt19937 random(3);
  for (int round = 0; round < 100; ++round) {
    const std::string text = random_text(random, 6000) + "x";
    const std::set<size_t> row_ends = read_plainly(text, {}).row_ends;
    RowBoundaryFinder cutter({}, false);
    const size_t size = 1100 + random() % 9000;
    for (size_t at = 0; at < text.size(); at += size) {
      const std::string_view block = std::string_view(text).substr(at, size);
      const auto behind = row_ends.upper_bound(at + block.size() - (block.ends_with('\r') ? 1 : 0));
      const size_t last = behind == row_ends.begin() ? 0 : *std::prev(behind);
      REQUIRE(cutter.find_last_row_end(block) == (last > at ? last - at : 0));
    }
  }
}

TEST_CASE("vector searches agree with the standard library") {
  on_each_vector_target([] {
    std::mt19937 random(4);
    Buffer buffer;
    for (int round = 0; round < 500; ++round) {
      const std::string source = random_text(random, 8);
      const std::string_view cell = padded_with_traps(source, buffer);
      const std::string_view set = std::string_view("\"\xE5,abc").substr(0, 1 + round % 6);
      std::array<uint8_t, 1> found{};
      REQUIRE(mark_cells_holding({&cell, 1}, {set}, found) == (cell.find_first_of(set) != std::string_view::npos));
      REQUIRE(mark_cells_holding({&cell, 1}, {"", true}, found) ==
              (cell.find_first_of("\t\r\n") != std::string_view::npos));

      Arena arena;
      const std::string_view needle =
          arena.copy(round % 2 == 0 ? "xa"
                                    : source.substr(source.size() / 2) + std::string(round % 3, '"') +
                                          (source.empty() ? "x" : ""));
      mark_cells_containing({&cell, 1}, needle, found);
      REQUIRE((found[0] != 0) == (cell.find(needle) != std::string_view::npos));

      std::string copy(cell.size() + kPadding, 0);
      copy_replacing(cell, ',', '|', copy.data());
      std::string expected = source;
      std::replace(expected.begin(), expected.end(), ',', '|');
      REQUIRE(copy.substr(0, cell.size()) == expected);
    }
  });
}

}  // namespace
}  // namespace hiveless
