#include "connectors/mysql/time_zone.hpp"

#include <algorithm>

namespace hiveless::mysql {
namespace {

bool is_session_in_utc(Connection& connection) {
  const TextRow zones = connection.fetch_all("SELECT @@time_zone, @@system_time_zone")[0];
  const std::string& zone = zones[0] == "SYSTEM" ? zones[1] : zones[0];
  return zone == "UTC" || zone == "+00:00";
}

// Whether the table computes values that may be local times, as a DATETIME with DEFAULT CURRENT_TIMESTAMP does.
bool may_compute_local_times(const Table& table, const Targets& targets) {
  return !table.trigger_events.empty() || std::ranges::any_of(table.columns, [&](const TableColumn& column) {
    return column.metadata().is_computed && !column.is_instant() &&
           !std::ranges::contains(targets, &column, &Target::column);
  });
}

}  // namespace

void preserve_instants(Connection& connection, const Table& table, const Schema& input_columns, Targets& targets) {
  std::vector<Target*> utc_targets;
  bool has_local_times = false;
  for (size_t index = 0; index < input_columns.size(); ++index) {
    if (!targets[index].column->is_instant()) continue;
    if (input_columns[index].type.id == TypeId::timestamp) {
      utc_targets.push_back(&targets[index]);
    } else {
      has_local_times = true;
    }
  }
  if (utc_targets.empty() || is_session_in_utc(connection)) return;
  if (has_local_times || may_compute_local_times(table, targets)) {
    for (Target* target : utc_targets) target->converts_from_utc = true;
  } else {
    // Unlike a conversion, this is exact at the end of daylight saving time too.
    connection.execute("SET SESSION time_zone = '+00:00'");
  }
}

std::string add_time_zone_advice(std::string message, const Targets& targets) {
  const auto is_named = [&](const Target& target) {
    const std::string& name = target.column->name();
    return target.converts_from_utc && (message.contains("'" + name + "'") || message.contains(quote_identifier(name)));
  };
  if (std::ranges::any_of(targets, is_named)) {
    message += "; the instant is out of range, or ambiguous in the server's time zone";
  }
  return message;
}

}  // namespace hiveless::mysql
