// Parses the URL of Sqoop's --connect.
#pragma once

#include <string_view>

#include "connectors/mysql/option_file.hpp"

namespace hiveless::mysql {

// Adds the settings of `[jdbc:]mysql://[user[:password]@][host][:port][/database][?name=value&...]`.
// An error never quotes the URL, which may hold a password.
void read_url(std::string_view url, Settings& settings);

}  // namespace hiveless::mysql
