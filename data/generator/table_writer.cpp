#include "table_writer.hpp"

#include <array>

namespace hiveless::generator {

constexpr int64_t kRowsPerDamagedRow = 60;
constexpr auto kJunk = std::to_array<std::string_view>({"NA", "-", "null", "\\N", "12.5", "007", "未知"});

TableWriter::TableWriter(const Request& request, Destination& destination, std::string_view name, char separator)
    : destination_(destination), separator_(separator), clean_(request.clean), random_(~request.seed) {
  destination_.begin_file(name);
}

TableWriter& TableWriter::operator<<(std::string_view text) {
  cell_starts_.push_back(row_.size());
  row_ += text;
  row_ += separator_;
  return *this;
}

TableWriter& TableWriter::operator<<(int64_t number) { return *this << Padded{number, 1}; }

TableWriter& TableWriter::operator<<(Padded number) {
  const std::string digits = std::to_string(number.value);
  cell_starts_.push_back(row_.size());
  for (size_t width = digits.size(); width < static_cast<size_t>(number.digits); ++width) row_ += '0';
  row_.append(digits.data(), digits.size());
  row_ += separator_;
  return *this;
}

TableWriter& TableWriter::operator<<(Decimal number) {
  *this << Padded{number.units, number.places + 1};
  row_.insert(row_.size() - 1 - static_cast<size_t>(number.places), 1, '.');
  return *this;
}

void TableWriter::empty_a_cell(int64_t first_column) {
  replace_cell(random_.between(first_column, std::ssize(cell_starts_) - 1), "");
}

void TableWriter::end_row() {
  if (!clean_ && random_.one_in(kRowsPerDamagedRow)) damage();
  destination_.write_line(std::string_view(row_).substr(0, row_.size() - 1));
  row_.clear();
  cell_starts_.clear();
}

void TableWriter::replace_cell(int64_t column, std::string_view text) {
  const size_t start = cell_starts_[column];
  const size_t length = row_.find(separator_, start) - start;
  row_.replace(start, length, text);
  for (int64_t later = column + 1; later < std::ssize(cell_starts_); ++later) {
    cell_starts_[later] += text.size() - length;
  }
}

void TableWriter::damage() {
  const int64_t column = random_.between(1, std::ssize(cell_starts_) - 1);
  const int64_t kind = random_.below(10);
  if (kind < 3) {
    row_.resize(cell_starts_[column]);
  } else if (kind < 6) {
    row_.insert(cell_starts_[column], 1, separator_);
  } else if (kind < 9) {
    const std::string_view junk = random_.pick(kJunk);
    replace_cell(random_.below(std::ssize(cell_starts_)), junk);
  } else {
    row_.assign(1, separator_);
  }
}

}  // namespace hiveless::generator
