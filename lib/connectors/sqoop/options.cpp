#include "connectors/sqoop/options.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "common/error.hpp"
#include "io/input_stream.hpp"

namespace hiveless::sqoop {
namespace {

std::string prompt_for_password() {
  // With no terminal, getpass() would read the first data row as the password.
  const File terminal(open("/dev/tty", O_RDWR | O_CLOEXEC), "/dev/tty");
  const char* password = terminal.descriptor() < 0 ? nullptr : getpass("Enter password: ");
  if (password == nullptr) throw UsageError("-P needs a terminal; use --password-file");
  return password;
}

std::string read_password_file(std::string_view path) {
  constexpr std::string_view kHadoopLocalScheme = "file://";
  if (path.starts_with(kHadoopLocalScheme)) path.remove_prefix(kHadoopLocalScheme.size());
  std::string password = read_text_file(std::string(path));
  if (password.ends_with('\n')) password.pop_back();
  if (password.ends_with('\r')) password.pop_back();
  return password;
}

}  // namespace

std::optional<std::string> read_password(const Account& account) {
  if (account.password.has_value() + !account.password_file.empty() + account.ask_password > 1) {
    throw UsageError("give just one of --password, --password-file and -P");
  }
  if (account.ask_password) return prompt_for_password();
  if (!account.password_file.empty()) return read_password_file(account.password_file);
  return account.password;
}

}  // namespace hiveless::sqoop
