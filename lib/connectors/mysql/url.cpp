#include "connectors/mysql/url.hpp"

#include <optional>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/percent_encoding.hpp"
#include "common/search.hpp"
#include "connectors/mysql/connection_options.hpp"
#include "memory/arena.hpp"
#include "types/schema.hpp"

namespace hiveless::mysql {
namespace {

[[noreturn]] void throw_invalid_url() {
  throw UsageError(
      "--connect must look like jdbc:mysql://HOST:PORT/DATABASE or mysql://USER@HOST:PORT/DATABASE, "
      "with any / or ? of a password written as %2F or %3F");
}

void read_authority(std::string_view authority, Settings& settings) {
  if (const size_t at = authority.rfind('@'); at != std::string::npos) {
    std::string_view account = authority.substr(0, at);
    settings["user"] = decode_percent_escapes(take_until(account, ':'));
    if (!account.empty()) settings["password"] = decode_percent_escapes(account);
    authority.remove_prefix(at + 1);
  }
  std::string_view host;
  if (authority.starts_with('[')) {
    host = take_until(authority, ']').substr(1);
    if (!take_until(authority, ':').empty()) throw_invalid_url();
  } else {
    host = take_until(authority, ':');
  }
  if (authority.find_first_not_of("0123456789") != std::string::npos) throw_invalid_url();
  if (host.find_first_of(",;=() ") != std::string::npos) throw_invalid_url();
  if (!authority.empty()) settings["port"] = authority;
  if (host.empty()) return;
  settings["host"] = host;
  // To JDBC, `localhost` is a TCP address like any other. To the stock client it is the local socket.
  settings["protocol"] = "tcp";
}

// Returns nullopt for an absent parameter.
std::optional<bool> get_boolean_parameter(const Settings& parameters, const std::string& name) {
  const auto found = parameters.find(name);
  if (found == parameters.end()) return std::nullopt;
  const std::string value = fold_name(found->second);
  if (value.empty() || value == "true" || value == "yes" || value == "1") return true;
  if (value == "false" || value == "no" || value == "0") return false;
  throw UsageError(format_text("--connect: the parameter {} must be true or false", name));
}

// Applies the JDBC parameters that predate sslMode. Only one that explicitly disables TLS or verification weakens
// `settings`: `useSSL=true` sets a minimum, and keeps the verification that an option file configures.
void apply_tls_switches(const Settings& parameters, Settings& settings) {
  const std::optional<bool> use_ssl = get_boolean_parameter(parameters, "usessl");
  const std::optional<bool> verify = get_boolean_parameter(parameters, "verifyservercertificate");
  const std::optional<bool> trust = get_boolean_parameter(parameters, "trustservercertificate");
  const bool has_authority = parameters.contains("serversslcert") || parameters.contains("ssl-ca");
  const bool requires_tls = use_ssl == true || get_boolean_parameter(parameters, "requiressl") == true;
  const bool skips_verification = verify == false || trust == true;
  if (use_ssl == false) {
    settings["ssl-mode"] = "DISABLED";
  } else if (verify == true || (requires_tls && trust == false) ||
             (has_authority && !(requires_tls && skips_verification))) {
    settings["ssl-mode"] = "VERIFY_IDENTITY";
  } else if (requires_tls && skips_verification) {
    settings["ssl-mode"] = "REQUIRED";
  } else if (requires_tls) {
    if (get_tls_mode(settings) < TlsMode::required) settings.erase("ssl-mode");
    settings["ssl"] = "on";
  }
}

// Most JDBC parameters configure Java's driver, and are ignored.
void read_parameters(std::string_view query, Settings& settings) {
  static const Settings option_names = {
      {"user", "user"},         {"password", "password"}, {"socket", "socket"},        {"sslmode", "ssl-mode"},
      {"ssl-mode", "ssl-mode"}, {"ssl-ca", "ssl-ca"},     {"serversslcert", "ssl-ca"}, {"ssl-cert", "ssl-cert"},
      {"ssl-key", "ssl-key"},
  };
  Settings parameters;
  while (!query.empty()) {
    std::string_view parameter = take_until(query, '&');
    const std::string name = fold_name(take_until(parameter, '='));
    if (name.find('@') != std::string::npos) throw_invalid_url();
    if (name.find("keystore") != std::string::npos || name.starts_with("truststore")) {
      throw UsageError("--connect names a Java key store; give PEM files with --ssl-ca, --ssl-cert and --ssl-key");
    }
    parameters[name] = decode_percent_escapes(parameter);
  }
  apply_tls_switches(parameters, settings);
  for (const auto& [name, option] : option_names) {
    if (parameters.contains(name)) settings[option] = parameters[name];
  }
  if (parameters.contains("socket")) settings["protocol"] = "socket";
}

}  // namespace

void read_url(std::string_view url, Settings& settings) {
  Arena padded;
  url = padded.copy(url);
  if (url.starts_with("jdbc:")) take_until(url, ':');
  const std::string_view scheme = take_until(url, ':');
  if ((scheme != "mysql" && scheme != "mariadb") || !url.starts_with("//")) throw_invalid_url();
  url.remove_prefix(2);

  std::string_view path = take_until(url, '?');
  read_authority(take_until(path, '/'), settings);
  if (path.find_first_of("@;") != std::string::npos) throw_invalid_url();
  if (!path.empty()) settings["database"] = decode_percent_escapes(path);
  read_parameters(url, settings);
}

}  // namespace hiveless::mysql
