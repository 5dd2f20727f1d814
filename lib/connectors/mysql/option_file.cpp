#include "connectors/mysql/option_file.hpp"

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <vector>

#include "common/bytes.hpp"
#include "common/error.hpp"
#include "io/input_stream.hpp"

namespace hiveless::mysql {
namespace {

constexpr int kMaxIncludeDepth = 10;

bool is_client_group(std::string_view name) {
  return name == "client" || name == "client-server" || name == "client-mariadb" || name == "hiveless";
}

std::string_view strip_comment(std::string_view line) {
  char quote = 0;
  for (size_t i = 0; i < line.size(); ++i) {
    if (quote != 0) {
      if (line[i] == quote) quote = 0;
      if (line[i] == '\\') ++i;
    } else if (line[i] == '"' || line[i] == '\'') {
      quote = line[i];
    } else if (line[i] == '#') {
      return line.substr(0, i);
    }
  }
  return line;
}

std::string parse_option_value(std::string_view text) {
  if (text.size() >= 2 && (text[0] == '"' || text[0] == '\'') && text.back() == text[0]) {
    text = text.substr(1, text.size() - 2);
  }
  constexpr std::string_view kEscapes = "ntrbs\"'\\";
  constexpr std::string_view kEscapedBytes = "\n\t\r\b \"'\\";
  std::string value;
  for (size_t i = 0; i < text.size(); ++i) {
    const size_t escape = text[i] == '\\' && i + 1 < text.size() ? kEscapes.find(text[i + 1]) : std::string::npos;
    value += escape == std::string::npos ? text[i] : kEscapedBytes[escape];
    if (escape != std::string::npos) ++i;
  }
  return value;
}

void set_option(std::string_view line, Settings& settings) {
  const size_t equals = line.find('=');
  std::string name(trim_text(line.substr(0, equals)));
  std::replace(name.begin(), name.end(), '_', '-');
  if (name.starts_with("loose-")) name.erase(0, name.find('-') + 1);
  settings[name] = equals == std::string::npos ? "" : parse_option_value(trim_text(line.substr(equals + 1)));
}

std::vector<std::string> list_option_files(std::string_view directory) {
  glob_t found{};
  glob((std::string(directory) + "/*.cnf").c_str(), 0, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

void read_options(const std::string& path, Settings& settings, int depth);

// Like the stock client, this skips a world-writable file.
void read_options_if_usable(const std::string& path, Settings& settings, int depth = 0) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || (status.st_mode & S_IWOTH) != 0 || access(path.c_str(), R_OK) != 0) return;
  read_options(path, settings, depth);
}

void read_options(const std::string& path, Settings& settings, int depth) {
  if (depth > kMaxIncludeDepth) throw Error("the option file " + quote_for_message(path) + " includes itself");
  std::istringstream lines(read_text_file(path));
  bool is_in_client_group = false;
  for (std::string raw_line; std::getline(lines, raw_line);) {
    const std::string_view line = trim_text(strip_comment(raw_line), " \t\r");
    if (line.empty() || line[0] == ';') continue;
    const std::string_view argument = trim_text(line.substr(std::min(line.find_first_of(" \t"), line.size())));
    if (line.starts_with("!includedir")) {
      for (const std::string& file : list_option_files(argument)) read_options_if_usable(file, settings, depth + 1);
    } else if (line.starts_with("!include")) {
      read_options_if_usable(std::string(argument), settings, depth + 1);
    } else if (line[0] == '[') {
      is_in_client_group = is_client_group(trim_text(line, "[] \t"));
    } else if (is_in_client_group) {
      set_option(line, settings);
    }
  }
}

}  // namespace

void read_option_file(const std::string& path, Settings& settings) { read_options(path, settings, 0); }

void read_default_option_files(const std::string& extra_path, Settings& settings) {
  read_options_if_usable("/etc/my.cnf", settings);
  read_options_if_usable("/etc/mysql/my.cnf", settings);
  if (const char* home = std::getenv("MYSQL_HOME")) read_options_if_usable(std::string(home) + "/my.cnf", settings);
  if (!extra_path.empty()) read_option_file(extra_path, settings);
  if (const char* home = std::getenv("HOME")) read_options_if_usable(std::string(home) + "/.my.cnf", settings);
}

}  // namespace hiveless::mysql
