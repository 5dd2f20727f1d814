#include "connectors/mysql/connection.hpp"

#include <errmsg.h>
#include <mysqld_error.h>

#include <cstdio>

#include "common/format.hpp"
#include "types/number_text.hpp"

namespace hiveless::mysql {
namespace {

constexpr unsigned kDefaultConnectSeconds = 30;
constexpr unsigned kMaxPort = 65535;

// A pipe may stall for long, and the server's defaults would end the session after as little as a minute.
constexpr std::string_view kLongTimeoutSession = "SET SESSION net_write_timeout = 86400, wait_timeout = 604800";

// Returns nullptr for an absent setting, as libmariadb expects.
const char* get_setting(const Settings& settings, const std::string& name) {
  const auto found = settings.find(name);
  return found == settings.end() ? nullptr : found->second.c_str();
}

unsigned get_integer_setting(const Settings& settings, const std::string& name, unsigned fallback) {
  const char* text = get_setting(settings, name);
  if (text == nullptr) return fallback;
  const std::optional<ParsedInteger> parsed = parse_integer(text, 32);
  if (!parsed || parsed->had_fraction || parsed->value < 0 || parsed->value > kMaxPort) {
    throw UsageError(format_text("the {} must be an integer from 0 to {}", name, kMaxPort));
  }
  return parsed->value;
}

void configure_tls(MYSQL* handle, const Settings& settings, TlsMode mode) {
  const my_bool enabled = 1;
  const my_bool verifies = mode == TlsMode::verified;
  mysql_options(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &verifies);
  if (mode == TlsMode::disabled) return;
  mysql_options(handle, MYSQL_OPT_SSL_ENFORCE, &enabled);
  mysql_options(handle, MYSQL_OPT_SSL_CERT, get_setting(settings, "ssl-cert"));
  mysql_options(handle, MYSQL_OPT_SSL_KEY, get_setting(settings, "ssl-key"));
  mysql_options(handle, MARIADB_OPT_TLS_VERSION, get_setting(settings, "tls-version"));
  // Unless there is something to verify, libmariadb continues without TLS where the server has none, yet sends the
  // password in the clear as if it had. An empty fingerprint checks nothing, but makes it stop before that.
  mysql_options(handle, MARIADB_OPT_TLS_PEER_FP, "");
  if (!verifies) return;
  mysql_options(handle, MYSQL_OPT_SSL_CA, get_setting(settings, "ssl-ca"));
  mysql_options(handle, MYSQL_OPT_SSL_CAPATH, get_setting(settings, "ssl-capath"));
  mysql_options(handle, MYSQL_OPT_SSL_CRL, get_setting(settings, "ssl-crl"));
}

bool is_connection_error(unsigned code) {
  constexpr unsigned kMariadbConnectionKilled = 1927;
  return code == CR_SERVER_GONE_ERROR || code == CR_SERVER_LOST || code == CR_SSL_CONNECTION_ERROR ||
         code == CR_ERR_NET_READ || code == CR_ERR_NET_WRITE || code == ER_SERVER_SHUTDOWN ||
         code == kMariadbConnectionKilled;
}

}  // namespace

ServerError::ServerError(MYSQL* handle)
    : Error(format_text("{}{} (MySQL error {})",
                        is_connection_error(mysql_errno(handle)) ? "lost the connection: " : "", mysql_error(handle),
                        mysql_errno(handle))),
      code_(mysql_errno(handle)) {}

bool ServerError::is_connection_lost() const { return is_connection_error(code_); }

RowStream::RowStream(MYSQL* handle) : handle_(handle), result_(mysql_use_result(handle)) {
  if (result_ != nullptr) return;
  if (mysql_errno(handle) != 0) throw ServerError(handle);
  throw UsageError("the statement gives no rows; it must be a query");
}

RowStream::~RowStream() {
  // mysql_free_result() would otherwise read all remaining rows.
  if (!ended_) mariadb_cancel(handle_);
  mysql_free_result(result_);
}

bool RowStream::next() {
  if (ended_) return false;
  row_ = mysql_fetch_row(result_);
  if (row_ != nullptr) {
    lengths_ = mysql_fetch_lengths(result_);
    return true;
  }
  ended_ = true;
  if (mysql_errno(handle_) != 0) throw ServerError(handle_);
  return false;
}

Connection::Connection(const sqoop::MysqlOptions& options) {
  const Settings settings = resolve_settings(options);
  const TlsMode tls = get_tls_mode(settings);
  bool connected = connect(settings, tls);
  if (!connected && tls == TlsMode::preferred && mysql_errno(handle_.get()) == CR_SSL_CONNECTION_ERROR) {
    connected = connect(settings, TlsMode::disabled);
  }
  if (!connected) {
    throw Error(
        format_text("cannot connect: {} (MySQL error {})", mysql_error(handle_.get()), mysql_errno(handle_.get())));
  }
  if (tls >= TlsMode::required && mysql_get_ssl_cipher(handle_.get()) == nullptr) {
    throw Error("cannot connect: TLS is required, but the server does not offer it");
  }
  execute("SET NAMES utf8mb4");
  execute(kLongTimeoutSession);
}

bool Connection::connect(const Settings& settings, TlsMode tls) {
  handle_.reset(mysql_init(nullptr));
  MYSQL* handle = handle_.get();
  if (handle == nullptr) throw std::bad_alloc();

  const unsigned seconds = get_integer_setting(settings, "connect-timeout", kDefaultConnectSeconds);
  mysql_options(handle, MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
  mysql_options(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  configure_tls(handle, settings, tls);
  install_local_infile_handler();

  const char* host = get_setting(settings, "host");
  if (const char* name = get_setting(settings, "protocol")) {
    const unsigned protocol = strcasecmp(name, "tcp") == 0 ? MYSQL_PROTOCOL_TCP : MYSQL_PROTOCOL_SOCKET;
    mysql_options(handle, MYSQL_OPT_PROTOCOL, &protocol);
    if (protocol == MYSQL_PROTOCOL_SOCKET) host = nullptr;
  }
  return mysql_real_connect(handle, host, get_setting(settings, "user"), get_setting(settings, "password"),
                            get_setting(settings, "database"), get_integer_setting(settings, "port", 0),
                            get_setting(settings, "socket"), CLIENT_FOUND_ROWS) != nullptr;
}

// The server chooses which file a LOAD DATA LOCAL sends, and may ask for one at any time. These callbacks replace
// libmariadb's, which open that file: they ignore the name, and supply no data outside load().
void Connection::install_local_infile_handler() {
  const auto open = [](void** state, const char* /*name*/, void* upload) {
    *state = upload;
    return static_cast<decltype(upload_)*>(upload)->has_value() ? 0 : 1;
  };
  const auto read = [](void* state, char* to, unsigned size) {
    std::string_view& rest = **static_cast<decltype(upload_)*>(state);
    const size_t copied = rest.copy(to, size);
    rest.remove_prefix(copied);
    return static_cast<int>(copied);
  };
  const auto close = [](void* /*state*/) {};
  const auto describe_error = [](void* /*state*/, char* message, unsigned size) {
    std::snprintf(message, size, "the server asked for a local file, and was refused");
    return CR_UNKNOWN_ERROR;
  };
  mysql_set_local_infile_handler(handle_.get(), open, read, close, describe_error, &upload_);
}

void Connection::send(std::string_view sql) {
  const int status = mysql_real_query(handle_.get(), sql.data(), sql.size());
  upload_.reset();
  if (status != 0) throw ServerError(handle_.get());
}

StatementResult Connection::execute(std::string_view sql) {
  send(sql);
  StatementResult result;
  for (int status = 0; status != -1; status = mysql_next_result(handle_.get())) {
    if (status != 0) throw ServerError(handle_.get());
    result.row_count += mysql_affected_rows(handle_.get());
    result.warning_count += warning_count();
  }
  return result;
}

StatementResult Connection::load(std::string_view sql, std::string_view data) {
  upload_ = data;
  return execute(sql);
}

RowStream Connection::stream(std::string_view query) {
  send(query);
  return RowStream(handle_.get());
}

std::vector<TextRow> Connection::fetch_all(std::string_view query) {
  std::vector<TextRow> rows;
  for (RowStream result = stream(query); result.next();) {
    TextRow& row = rows.emplace_back();
    for (size_t column = 0; column < result.fields().size(); ++column) {
      row.emplace_back(result.is_null(column) ? "" : result.value(column));
    }
  }
  return rows;
}

std::vector<ResultColumn> Connection::describe_result(std::string_view query) {
  const std::unique_ptr<MYSQL_STMT, decltype(&mysql_stmt_close)> statement(mysql_stmt_init(handle_.get()),
                                                                           mysql_stmt_close);
  if (!statement) throw std::bad_alloc();
  if (mysql_stmt_prepare(statement.get(), query.data(), query.size()) != 0) return {};
  std::vector<ResultColumn> columns;
  for (const MYSQL_FIELD& field :
       std::span(mariadb_stmt_fetch_fields(statement.get()), mysql_stmt_field_count(statement.get()))) {
    columns.push_back({{field.name, field.name_length}, field.type});
  }
  return columns;
}

void Connection::enable_multi_statements() {
  if (mysql_set_server_option(handle_.get(), MYSQL_OPTION_MULTI_STATEMENTS_ON) != 0) throw ServerError(handle_.get());
}

}  // namespace hiveless::mysql
