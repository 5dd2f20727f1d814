#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "inputs.hpp"
#include "random.hpp"

namespace hiveless::generator {

// A number with a fixed count of digits, such as 07.
struct Padded {
  int64_t value;
  int digits = 2;
};

// A number with a decimal point: {1250, 3} is 1.250.
struct Decimal {
  int64_t units;
  int places;
};

// Writes delimited rows, a cell at a time. Unless the request is clean, it damages a few as exports
// get damaged: cut short, shifted by a stray separator, with junk in a cell, or left blank.
class TableWriter {
 public:
  TableWriter(const Request& request, Destination& destination, std::string_view name, char separator);

  TableWriter& operator<<(std::string_view text);
  TableWriter& operator<<(int64_t number);
  TableWriter& operator<<(Padded number);
  TableWriter& operator<<(Decimal number);

  // Empties one of the row's cells, chosen at random from `first_column` on.
  void empty_a_cell(int64_t first_column = 0);
  void end_row();

 private:
  void replace_cell(int64_t column, std::string_view text);
  void damage();

  Destination& destination_;
  char separator_;
  bool clean_;
  Random random_;
  // Each cell is followed by the separator.
  std::string row_;
  std::vector<size_t> cell_starts_;
};

}  // namespace hiveless::generator
