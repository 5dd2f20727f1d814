#include "database_options/server_options.hpp"

#include "common/error.hpp"
#include "database_options/ignored_options.hpp"

namespace hiveless::sqoop {
namespace {

void add_account_options(Command& command, Account& account) {
  command.text("--username", "NAME", account.username, "The account");
  command.add({.names = "--password",
               .value_name = "TEXT",
               .help = "Its password, which the machine's other users can then see",
               .set = [&](const std::string& text) { account.password = text; }});
  command.text("--password-file", "FILE", account.password_file, "Read the password from a file");
  command.flag("-P", account.ask_password, "Ask for the password on the terminal");
  // If -p were undefined, the parser's message would quote the MySQL client's -pSECRET.
  const auto throw_usage_error = [](const std::string&) { throw UsageError("use -P, --password-file or --password"); };
  command.add({.names = "-p", .value_name = "TEXT", .help = "", .set = throw_usage_error}).group.clear();
}

// The options of Sqoop's MapReduce job.
void add_job_options(Command& command) {
  command.add({.names = "-m,--num-mappers", .value_name = "N", .help = "Accepted and ignored", .set = parse_count});
  add_ignored_options(command, {"--bindir", "--outdir"}, "TEXT");
  add_ignored_options(command, {"--as-textfile", "--verbose"}, "");
}

}  // namespace

void add_mysql_options(Command& command, MysqlOptions& options) {
  const auto add_tls_option = [&](const std::string& name, const std::string& value_name, const std::string& help) {
    const auto set = [&options, name](const std::string& value) { options.tls[name] = value; };
    command.add({.names = "--" + name, .value_name = value_name, .help = help, .set = set});
  };
  command.group("MySQL connection");
  command.text("--connect", "URL", options.url, "jdbc:mysql://HOST:PORT/DATABASE, or mysql://USER@HOST:PORT/DATABASE");
  add_account_options(command, options.account);
  command.text("--defaults-file", "FILE", options.defaults_file, "Read this MySQL option file alone");
  command.text("--defaults-extra-file", "FILE", options.defaults_extra_file, "Read it as well as the usual ones");
  command.flag("--no-defaults", options.no_defaults, "Do not read the usual option files, such as ~/.my.cnf");
  add_tls_option("ssl-mode", "MODE", "DISABLED, PREFERRED (the default), REQUIRED, VERIFY_CA or VERIFY_IDENTITY");
  add_tls_option("ssl-ca", "FILE", "Require TLS, and a certificate for the host that this authority issued");
  add_tls_option("ssl-cert", "FILE", "A client certificate");
  add_tls_option("ssl-key", "FILE", "Its key");
  add_job_options(command);
  add_ignored_options(command, {"--driver", "--split-by", "--staging-table", "--fetch-size"}, "TEXT");
  add_ignored_options(command, {"--direct", "--batch", "--clear-staging-table"}, "");
}

void add_hbase_options(Command& command, HbaseOptions& options) {
  command.group("HBase connection");
  command.text("--hbase-url", "URL", options.url, "The REST gateway, such as http://localhost:8080").required = true;
  command.text("--hbase-table", "NAME", options.table, "The table, as NAME or NAMESPACE:NAME").required = true;
  add_account_options(command, options.account);
  command.text("--ssl-ca", "FILE", options.ssl_ca, "The authority that an https gateway's certificate must come from");
  command.text("--ssl-cert", "FILE", options.ssl_cert, "A client certificate");
  command.text("--ssl-key", "FILE", options.ssl_key, "Its key");
  command.number("--timeout", "SECONDS", options.timeout_seconds, "The timeout of one request; by default 60");
  command.number("--retries", "N", options.max_retries, "How often a failed request is repeated; by default 5");
  add_job_options(command);
}

}  // namespace hiveless::sqoop
