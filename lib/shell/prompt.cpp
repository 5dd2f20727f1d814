#include "shell/prompt.hpp"

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "common/format.hpp"
#include "io/directory.hpp"
#include "parallel/interrupt.hpp"
#include "shell/completion.hpp"
#include "shell/line_editor.hpp"

namespace hiveless {
namespace {

// Without SA_RESTART, so that libedit's read returns.
void install_interrupt_handler() {
  struct sigaction action{};
  action.sa_handler = [](int) { request_interrupt(); };
  sigaction(SIGINT, &action, nullptr);
}

std::string get_history_path() {
  if (const char* path = std::getenv("HIVELESS_HISTORY")) return path;
  const char* home = std::getenv("HOME");
  return home == nullptr ? "" : join_path(home, ".hiveless_history");
}

std::string format_prompt(Session& session, bool is_continuation) {
  std::string prompt = session.get_variables().find_value("hive.cli.prompt").value_or("hiveless");
  if (session.get_variables().is_enabled("hive.cli.print.current.db")) {
    prompt += format_text(" ({})", session.get_warehouse().get_current_database());
  }
  return (is_continuation ? std::string(prompt.size(), ' ') : prompt) + "> ";
}

}  // namespace

void run_prompt(Session& session, bool is_silent) {
  ScriptSplitter splitter;
  LineEditor editor(get_history_path(), [&](std::string_view line) {
    ScriptSplitter preview = splitter;
    preview.append(line);
    while (preview.take_statement()) continue;
    return find_completions(preview.get_partial_statement(), session.get_warehouse());
  });
  install_interrupt_handler();
  while (true) {
    clear_interrupt();
    std::optional<std::string> line;
    try {
      line = editor.read_line(format_prompt(session, !splitter.get_partial_statement().empty()));
    } catch (const Interrupted&) {
      splitter = {};
      continue;
    }
    if (!line) return;
    splitter.append(*line);
    const auto start = std::chrono::steady_clock::now();
    const uint64_t previous_count = session.get_statement_count();
    const ScriptStatus status = session.run_statements(splitter, "");
    if (status == ScriptStatus::quit) return;
    if (status == ScriptStatus::failed) {
      splitter = {};
    } else if (!is_silent && session.get_statement_count() > previous_count) {
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      std::fputs(format_text("Time taken: {:.3f} seconds\n", elapsed.count()).c_str(), stderr);
    }
  }
}

}  // namespace hiveless
