// Resolves the server, account and TLS settings of a connection.
#pragma once

#include <cstdint>

#include "connectors/mysql/option_file.hpp"
#include "connectors/sqoop/options.hpp"

namespace hiveless::mysql {

// Merges the option files, --connect and the other options, in increasing precedence.
Settings resolve_settings(const sqoop::MysqlOptions& options);

enum class TlsMode : uint8_t { disabled, preferred, required, verified };

// `ssl-ca` or `ssl-capath` implies verification unless `ssl-mode` is set.
TlsMode get_tls_mode(const Settings& settings);

}  // namespace hiveless::mysql
