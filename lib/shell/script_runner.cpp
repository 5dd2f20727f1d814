#include "shell/script_runner.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "common/format.hpp"
#include "io/directory.hpp"
#include "shell/prompt.hpp"

namespace hiveless {
namespace {

// As in Hive, ~/.hiverc is the initialization script unless -i is given.
std::vector<std::string> get_init_paths(const ScriptOptions& scripts) {
  const char* home = std::getenv("HOME");
  if (!scripts.init_paths.empty() || home == nullptr) return scripts.init_paths;
  std::string path = join_path(home, ".hiverc");
  if (!path_exists(path)) return {};
  return {std::move(path)};
}

ScriptStatus initialize_session(Session& session, const ScriptOptions& scripts) {
  if (!scripts.database.empty()) {
    session.run_text("USE " + quote_identifier(scripts.database), "--database");
    if (session.has_failure()) return ScriptStatus::failed;
  }
  for (const std::string& path : get_init_paths(scripts)) {
    if (const ScriptStatus status = session.run_file(path); status != ScriptStatus::completed) return status;
  }
  return ScriptStatus::completed;
}

}  // namespace

void run_scripts(const ScriptOptions& scripts, SessionOptions options, QueryContext& context) {
  if (scripts.text && !scripts.path.empty()) throw UsageError("-e and -f cannot be used together");
  if (options.is_strict && !options.rejects_path.empty()) {
    throw UsageError("--strict and --rejects cannot be used together");
  }
  options.report_failure = [](std::string_view message) { std::fwrite(message.data(), 1, message.size(), stderr); };
  options.report_warning = [](std::string_view message) {
    std::fputs(format_text("hiveless: {}\n", message).c_str(), stderr);
  };
  options.start_progress = [&](const QueryContext& statement_context) {
    return scripts.is_silent ? nullptr : std::make_shared<Progress>("hiveless", statement_context);
  };
  Session session(std::move(options), context);
  bool is_interactive = false;
  if (initialize_session(session, scripts) == ScriptStatus::completed) {
    is_interactive = !scripts.text && scripts.path.empty() && isatty(STDIN_FILENO) != 0;
    if (is_interactive) {
      run_prompt(session, scripts.is_silent);
    } else if (scripts.text) {
      session.run_text(*scripts.text, "-e");
    } else {
      session.run_file(scripts.path.empty() ? "-" : scripts.path);
    }
  }
  if (session.has_failure() && !is_interactive) throw FailureReported();
  session.finish();
}

void normalize_hive_options(std::span<char*> arguments) {
  static constexpr std::array kLongOptions{"--hivevar", "--hiveconf", "--define", "--database",
                                           "--silent",  "--verbose",  "--help"};
  for (char*& argument : arguments) {
    const std::string_view name = argument == std::string_view("-H") ? "-help" : argument;
    for (const char* option : kLongOptions) {
      if (name == std::string_view(option).substr(1)) argument = const_cast<char*>(option);  // never written
    }
  }
}

void parse_assignment(const std::string& assignment, VariableMap& variables) {
  const size_t equals = assignment.find('=');
  if (equals == 0 || equals == std::string::npos) {
    throw UsageError(format_text("{} is not of the form KEY=VALUE", quote_for_message(assignment)));
  }
  variables[assignment.substr(0, equals)] = assignment.substr(equals + 1);
}

}  // namespace hiveless
