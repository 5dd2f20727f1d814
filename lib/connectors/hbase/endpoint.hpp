// The address and credentials of a table on a REST gateway.
#pragma once

#include <string>

#include "connectors/sqoop/options.hpp"

namespace hiveless::hbase {

// Validated options, with the password extracted from the URL or read from its file.
struct Endpoint {
  explicit Endpoint(const sqoop::HbaseOptions& options);

  sqoop::HbaseOptions options;
  std::string gateway_url;  // without credentials, so messages may quote it
  std::string table_url;
  bool is_loopback = false;
  std::string user;
  std::string password;
};

// For a path segment or a query value.
std::string encode_url_component(std::string_view text);

}  // namespace hiveless::hbase
