// The time zone of the machine.
#pragma once

#include <string>

namespace hiveless {

// Returns the zone's name, from $TZ or /etc/localtime.
std::string get_machine_time_zone_name();

}  // namespace hiveless
