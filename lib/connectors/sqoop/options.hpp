// The option values that the MySQL and HBase connectors take. lib/database_options parses them.
#pragma once

#include <map>
#include <optional>
#include <string>

namespace hiveless::sqoop {

struct Account {
  std::string username;
  std::optional<std::string> password;
  std::string password_file;
  bool ask_password = false;
};

// Returns nullopt if `account` names no source of a password.
std::optional<std::string> read_password(const Account& account);

// The text that represents NULL in string columns, and in the others.
struct NullMarkers {
  std::string string_marker = "\\N";
  std::string non_string_marker = "\\N";
};

struct MysqlOptions {
  std::string url;
  std::string defaults_file;
  std::string defaults_extra_file;
  bool no_defaults = false;
  Account account;
  std::map<std::string, std::string> tls;  // by option name, such as `ssl-ca`
};

struct HbaseOptions {
  std::string url;
  std::string table;
  Account account;
  std::string ssl_ca;
  std::string ssl_cert;
  std::string ssl_key;
  size_t timeout_seconds = 60;
  size_t max_retries = 5;
};

}  // namespace hiveless::sqoop
