// A declared timestamp is an instant, printed in UTC, while the server reads a TIMESTAMP in the session's time zone.
#pragma once

#include "connectors/mysql/statement.hpp"
#include "types/schema.hpp"

namespace hiveless::mysql {

// Makes the declared timestamps among `input_columns` arrive in TIMESTAMP columns as the same instants, by changing
// the session's time zone or by setting Target::converts_from_utc. Other columns keep their meaning.
void preserve_instants(Connection& connection, const Table& table, const Schema& input_columns, Targets& targets);

// Returns the server's `message`, with an explanation if it names a column that is converted from UTC.
std::string add_time_zone_advice(std::string message, const Targets& targets);

}  // namespace hiveless::mysql
