#include "cli/command.hpp"

#include <strings.h>

#include <charconv>
#include <cmath>
#include <csignal>
#include <cstdlib>

#include "cli/parse_arguments.hpp"
#include "cli/passwords.hpp"
#include "cli/progress.hpp"
#include "common/error.hpp"
#include "common/format.hpp"
#include "io/pipe_status.hpp"
#include "parallel/resource_limits.hpp"

namespace hiveless {
namespace {

constexpr size_t kMaxThreads = 1024;

void print_message(const CommandInfo& info, std::string_view message) {
  std::fputs(format_text("{}: {}\n", info.name, redact_passwords(message)).c_str(), stderr);
}

// Parses what follows the backslash in `\001`, `\x01`, `\u0001` or Sqoop's `\0x01`. Returns 0 if it is none of these.
unsigned parse_numeric_escape(std::string_view escape) {
  const size_t prefix_size = escape.starts_with("0x") || escape.starts_with("0X") ? 2
                             : escape.starts_with('x') || escape.starts_with('u') ? 1
                                                                                  : 0;
  const char* end = escape.data() + escape.size();
  unsigned code = 0;
  return std::from_chars(escape.data() + prefix_size, end, code, prefix_size > 0 ? 16 : 8).ptr == end ? code : 0;
}

// The downstream process may store the rows that it has read, so the rejected ones are committed after EPIPE too.
void run_and_commit_side_outputs(const std::function<void(QueryContext&)>& work, QueryContext& context) {
  try {
    work(context);
  } catch (const OutputClosed&) {
    context.commit_side_outputs();
    throw;
  }
  context.commit_side_outputs();
}

}  // namespace

Command::Command(CommandInfo info) : info_(std::move(info)), marked_output_(mark_output_unfinished()) {
  // write() then fails with EPIPE or EFBIG instead.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  limit_malloc_arenas();
}

Option& Command::add(Option option) {
  if (!option.group.empty()) option.group = group_;
  return options_.emplace_back(std::move(option));
}

Option& Command::flag(const std::string& names, bool& target, const std::string& help) {
  return add({names, "", help, [&target](const std::string&) { target = true; }});
}

Option& Command::text(const std::string& names, const std::string& value_name, std::string& target,
                      const std::string& help) {
  return add({names, value_name, help, [&target](const std::string& value) {
                if (value.empty()) throw UsageError("the value is empty");
                target = value;
              }});
}

Option& Command::list(const std::string& names, const std::string& value_name, std::string& target,
                      const std::string& help) {
  Option& option = add({names, value_name, help, [&target](const std::string& value) {
                          if (value.empty()) throw UsageError("the list is empty");
                          target += (target.empty() ? "" : ", ") + value;
                        }});
  option.repeatable = true;
  return option;
}

Option& Command::number(const std::string& names, const std::string& value_name, size_t& target,
                        const std::string& help) {
  return add({names, value_name, help, [&target](const std::string& value) { target = parse_count(value); }});
}

void Command::add_execution_options(QueryContext& context, bool& print_stats) {
  context.thread_count = get_available_cores();
  context.memory_limit_bytes = get_available_memory() / 4;
  group("Running");
  add({"-j,--threads", "N", "Threads to use; by default $HIVELESS_THREADS, or all cores",
       [&context](const std::string& value) {
         context.thread_count = parse_count(value);
         if (context.thread_count == 0 || context.thread_count > kMaxThreads)
           throw UsageError("it must be from 1 to 1024");
       }})
      .variable = "HIVELESS_THREADS";
  add({"--memory", "SIZE",
       "Spill to $TMPDIR above this much, such as 500M; by default $HIVELESS_MEMORY, or a quarter of the memory",
       [&context](const std::string& value) { context.memory_limit_bytes = parse_size(value); }})
      .variable = "HIVELESS_MEMORY";
  flag("--stats", print_stats, "Print rows in, rows out and time on standard error");
}

int Command::run(int argc, char** argv, const std::function<void(QueryContext&)>& work) {
  QueryContext context;
  bool print_stats = false;
  add_execution_options(context, print_stats);
  try {
    // Lets tests vary the chunk boundaries, on which no result may depend.
    if (const char* bytes = std::getenv("HIVELESS_CHUNK_BYTES"))
      context.chunk_bytes = std::min(parse_size(bytes), size_t{32} << 20);
    if (parse_arguments(*this, argc, argv)) {
      Progress progress(info_.name, context);
      run_and_commit_side_outputs(work, context);
      progress.stop();
      for (const std::string& warning : context.warnings) print_message(info_, warning);
      if (print_stats) print_message(info_, progress.summary());
    }
  } catch (const OutputClosed&) {
    // The next program in the pipe has stopped reading, which is not a failure.
  } catch (const FailureReported&) {
    return 1;
  } catch (const UsageError& error) {
    print_message(info_, error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    print_message(info_, "out of memory; a smaller --memory makes the tool spill to disk sooner");
    return 1;
  } catch (const std::exception& error) {
    print_message(info_, error.what());
    return 1;
  }
  if (marked_output_) mark_output_finished();
  return 0;
}

size_t parse_count(const std::string& text) {
  size_t count = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (status != std::errc() || end != text.data() + text.size()) {
    throw UsageError(format_text("{} is not a whole number from 0 up", quote_for_message(text)));
  }
  return count;
}

size_t parse_size(const std::string& text) {
  char* unit = nullptr;
  double size = std::strtod(text.c_str(), &unit);
  while (*unit == ' ') ++unit;
  const size_t power =
      std::string_view("KMGT").find(static_cast<char>(std::toupper(static_cast<unsigned char>(*unit))));
  if (power != std::string_view::npos) {
    size = std::ldexp(size, 10 * static_cast<int>(power + 1));
    ++unit;
  }
  const bool is_known_unit = *unit == 0 || strcasecmp(unit, "b") == 0 || strcasecmp(unit, "ib") == 0;
  if (!is_known_unit || !(size >= 1 && size < 1e18))
    throw UsageError(format_text("{} is not a size such as 500M or 2G", quote_for_message(text)));
  return static_cast<size_t>(size);
}

std::optional<char> parse_character(const std::string& text) {
  if (text.size() == 1) return text[0];
  if (!text.starts_with('\\')) return std::nullopt;
  const size_t letter = text.size() == 2 ? std::string_view("btnr").find(text[1]) : std::string_view::npos;
  if (letter != std::string_view::npos) return "\b\t\n\r"[letter];
  const unsigned code = parse_numeric_escape(std::string_view(text).substr(1));
  return code > 0 && code < 0x80 ? std::optional(static_cast<char>(code)) : std::nullopt;
}

char parse_separator(const std::string& text) {
  const unsigned char code = text == "tab" ? '\t' : parse_character(text).value_or(0);
  const bool is_cell_character = code >= 0x80 || std::isalnum(code) != 0 || code == '"' || code == '\\';
  if (code == 0 || code == '\n' || code == '\r' || is_cell_character) {
    throw UsageError(format_text("{} cannot be a separator; give one ASCII sign, such as ';', '\\t' or '\\001'",
                                 quote_for_message(text)));
  }
  return static_cast<char>(code);
}

}  // namespace hiveless
