#include "connectors/mysql/statement.hpp"

#include <algorithm>
#include <utility>

#include "common/format.hpp"
#include "connectors/mysql/sql_text.hpp"

namespace hiveless::mysql {
namespace {

char* write_text(char* to, std::string_view text) {
  for (const char byte : text) *to++ = byte;
  return to;
}

// Returns the SQL text around the occurrences of a target's value.
std::vector<std::string_view> get_value_template(const Target& target) {
  if (!target.converts_from_utc) return {"", ""};
  // In the hour that repeats when daylight saving time ends, local time cannot identify the instant. The server then
  // gets an invalid value, and rejects the row.
  return {"if(convert_tz(convert_tz(", ",'+00:00',@@time_zone),@@time_zone,'+00:00')<=>", ",convert_tz(",
          ",'+00:00',@@time_zone),'invalid')"};
}

}  // namespace

void Statement::append_value(const Target& target, size_t column) {
  const std::vector<std::string_view> parts = get_value_template(target);
  row_end_ += parts.front();
  for (const std::string_view part : std::span(parts).subspan(1)) {
    slots_.push_back({std::exchange(row_end_, std::string(part)), column, target.column->get_literal_kind()});
  }
}

Statement Statement::load(const Table& table, const Targets& targets) {
  Statement statement(Kind::load);
  std::vector<std::string> fields;
  std::vector<std::string> conversions;
  for (size_t column = 0; column < targets.size(); ++column) {
    const Target& target = targets[column];
    const LiteralKind literal = target.column->get_literal_kind();
    const std::string name = quote_identifier(target.column->name());
    const std::string variable = format_text("@field{}", column);
    statement.slots_.push_back({column == 0 ? "" : "\t", column, literal});
    const std::string expression = literal == LiteralKind::bits  ? format_text("cast({} AS unsigned)", variable)
                                   : literal == LiteralKind::hex ? format_text("unhex({})", variable)
                                                                 : join_strings(get_value_template(target), variable);
    fields.push_back(expression == variable ? name : variable);
    if (expression != variable) conversions.push_back(format_text("{} = {}", name, expression));
  }
  statement.row_end_ = "\n";
  statement.head_ = format_text("LOAD DATA LOCAL INFILE 'rows' INTO TABLE {} CHARACTER SET utf8mb4 ({}){}{}",
                                quote_identifier(table.name), join_strings(fields, ", "),
                                conversions.empty() ? "" : " SET ", join_strings(conversions, ", "));
  return statement;
}

Statement Statement::insert(const Table& table, const Targets& targets) {
  Statement statement(Kind::insert);
  std::vector<std::string> names;
  for (size_t column = 0; column < targets.size(); ++column) {
    names.push_back(quote_identifier(targets[column].column->name()));
    statement.row_end_ += column == 0 ? "(" : ",";
    statement.append_value(targets[column], column);
  }
  statement.row_end_ += "),";
  statement.head_ = format_text("INSERT INTO {} ({}) VALUES ", quote_identifier(table.name), join_strings(names, ", "));
  return statement;
}

Statement Statement::upsert(const Table& table, const Targets& targets, const std::vector<size_t>& key) {
  Statement statement = insert(table, targets);
  statement.kind_ = Kind::upsert;
  std::vector<std::string> assignments;
  for (size_t column = 0; column < targets.size(); ++column) {
    // A conflict on another unique key would overwrite an unrelated row. A subquery of two rows makes that an error.
    const bool is_guarded = table.unique_keys.size() > 1 && std::ranges::contains(key, column);
    const std::string name = quote_identifier(targets[column].column->name());
    assignments.push_back(
        is_guarded
            ? format_text("{0} = if({0} <=> VALUES({0}), VALUES({0}), (SELECT NULL UNION ALL SELECT NULL))", name)
            : format_text("{0} = VALUES({0})", name));
  }
  statement.tail_ = format_text(" ON DUPLICATE KEY UPDATE {}", join_strings(assignments, ", "));
  return statement;
}

Statement Statement::update(const Table& table, const Targets& targets, const std::vector<size_t>& key) {
  Statement statement(Kind::update);
  const auto add = [&](const std::string& prefix, size_t column) {
    statement.row_end_ += prefix + quote_identifier(targets[column].column->name()) + "=";
    statement.append_value(targets[column], column);
  };
  for (size_t column = 0; column < targets.size(); ++column) {
    if (std::ranges::contains(key, column)) continue;
    add(statement.slots_.empty() ? "UPDATE " + quote_identifier(table.name) + " SET " : ",", column);
  }
  if (statement.slots_.empty()) throw UsageError("every column is in --update-key, so there is nothing to update");
  for (size_t i = 0; i < key.size(); ++i) add(i == 0 ? " WHERE " : " AND ", key[i]);
  statement.row_end_ += ";";
  return statement;
}

char* Statement::write_value(char* to, std::string_view cell, LiteralKind literal) const {
  if (cell.data() == nullptr) return write_text(to, kind_ == Kind::load ? "\\N" : "NULL");
  if (kind_ == Kind::load || literal == LiteralKind::number || literal == LiteralKind::bits)
    return write_escaped(to, cell);
  to = write_text(to, literal == LiteralKind::hex ? "x'" : "'");
  return write_text(write_escaped(to, cell), "'");
}

EncodedRows Statement::encode(TargetCells cells, Arena& arena) const {
  constexpr size_t kMaxValueOverhead = 4;
  const size_t rows = cells.front().size();
  size_t capacity = rows * row_end_.size();
  for (const Slot& slot : slots_) {
    capacity += rows * (slot.before.size() + kMaxValueOverhead);
    for (const std::string_view cell : cells[slot.column]) capacity += 2 * cell.size();
  }

  const std::span<size_t> starts = arena.allocate_array<size_t>(rows + 1);
  char* const start = arena.allocate(capacity);
  char* to = start;
  for (size_t row = 0; row < rows; ++row) {
    starts[row] = to - start;
    for (const Slot& slot : slots_)
      to = write_value(write_text(to, slot.before), cells[slot.column][row], slot.literal);
    to = write_text(to, row_end_);
  }
  starts[rows] = to - start;
  return {{start, starts[rows]}, starts};
}

StatementResult Statement::send(Connection& connection, std::string_view rows) const {
  if (kind_ == Kind::load) return connection.load(head_, rows);
  return connection.execute(format_text("{}{}{}", head_, rows.substr(0, rows.size() - 1), tail_));
}

}  // namespace hiveless::mysql
