#include "connectors/mysql/connection_options.hpp"

#include "common/error.hpp"
#include "connectors/mysql/url.hpp"
#include "types/schema.hpp"

namespace hiveless::mysql {
namespace {

// Whether an option file's switch, such as `ssl` or `ssl=0`, is present and has the value `on`.
bool has_switch_value(const Settings& settings, const std::string& name, bool on) {
  const auto found = settings.find(name);
  if (found == settings.end()) return false;
  const std::string value = fold_name(found->second);
  return on != (value == "0" || value == "off" || value == "false");
}

TlsMode parse_tls_mode(const std::string& text) {
  // MySQL's names, then those of MariaDB's JDBC driver. libmariadb always verifies the host name with the chain.
  static const std::map<std::string, TlsMode> modes = {
      {"disabled", TlsMode::disabled},  {"preferred", TlsMode::preferred},      {"required", TlsMode::required},
      {"verify_ca", TlsMode::verified}, {"verify_identity", TlsMode::verified}, {"disable", TlsMode::disabled},
      {"trust", TlsMode::required},     {"verify-ca", TlsMode::verified},       {"verify-full", TlsMode::verified},
  };
  const auto found = modes.find(fold_name(text));
  if (found != modes.end()) return found->second;
  throw UsageError("the ssl-mode must be DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY");
}

}  // namespace

Settings resolve_settings(const sqoop::MysqlOptions& options) {
  Settings settings;
  if (!options.defaults_file.empty()) {
    read_option_file(options.defaults_file, settings);
  } else if (!options.no_defaults) {
    read_default_option_files(options.defaults_extra_file, settings);
  } else if (!options.defaults_extra_file.empty()) {
    read_option_file(options.defaults_extra_file, settings);
  }
  if (!options.url.empty()) read_url(options.url, settings);

  // --ssl-ca overrides a `useSSL=false` in the URL.
  if (options.tls.contains("ssl-ca")) settings["ssl-mode"] = "VERIFY_IDENTITY";
  for (const auto& [name, value] : options.tls) settings[name] = value;
  if (!options.account.username.empty()) settings["user"] = options.account.username;
  if (const auto password = sqoop::read_password(options.account)) settings["password"] = *password;
  return settings;
}

TlsMode get_tls_mode(const Settings& settings) {
  if (const auto mode = settings.find("ssl-mode"); mode != settings.end()) return parse_tls_mode(mode->second);
  if (has_switch_value(settings, "ssl-verify-server-cert", true)) return TlsMode::verified;
  if (settings.contains("ssl-ca") || settings.contains("ssl-capath")) return TlsMode::verified;
  if (has_switch_value(settings, "ssl", true) || settings.contains("ssl-cert")) return TlsMode::required;
  if (has_switch_value(settings, "ssl", false) || has_switch_value(settings, "skip-ssl", true))
    return TlsMode::disabled;
  return TlsMode::preferred;
}

}  // namespace hiveless::mysql
