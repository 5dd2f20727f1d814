// A tool's command line and top-level control flow: help, messages, statistics and the exit status.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parallel/query_context.hpp"

namespace hiveless {

// Ends Command::run with exit status 1 and no further message.
struct FailureReported {};

struct CommandInfo {
  std::string name;
  std::string summary;  // one line
  std::string details;  // paragraphs, including the memory use
  std::string examples;
};

struct Option {
  std::string names;       // "-n,--limit", or a positional argument's name such as "EXPR"
  std::string value_name;  // empty for a flag
  std::string help;
  std::function<void(const std::string&)> set;  // called for each value; may throw UsageError
  std::string group = "Options";                // empty hides it from the help
  std::vector<std::string> choices{};
  bool required = false;
  bool repeatable = false;
  std::string variable{};  // the environment variable that supplies the default
};

// CLI11 is slow to compile, so tools declare their options here and only parse_arguments.cpp includes it.
class Command {
 public:
  explicit Command(CommandInfo info);

  // The reference returned is valid until the next option is added.
  Option& add(Option option);
  Option& flag(const std::string& names, bool& target, const std::string& help);
  Option& text(const std::string& names, const std::string& value_name, std::string& target, const std::string& help);
  // A comma-separated list, which may also be given in several options.
  Option& list(const std::string& names, const std::string& value_name, std::string& target, const std::string& help);
  Option& number(const std::string& names, const std::string& value_name, size_t& target, const std::string& help);

  // Sets the help heading of the options that are added afterwards.
  void group(std::string name) { group_ = std::move(name); }

  // Adds -j, --memory and --stats, parses, runs the work, and returns the exit status.
  int run(int argc, char** argv, const std::function<void(QueryContext&)>& work);

  const CommandInfo& about() const { return info_; }
  const std::vector<Option>& options() const { return options_; }

 private:
  void add_execution_options(QueryContext& context, bool& print_stats);

  CommandInfo info_;
  bool marked_output_;
  std::vector<Option> options_;
  std::string group_ = "Options";
};

// Parsers of option values. They throw UsageError.
size_t parse_count(const std::string& text);
size_t parse_size(const std::string& text);     // 500M, 2GB
char parse_separator(const std::string& text);  // a punctuation or control character

// Parses a character, or an escape such as `\t`, `\001` or `\0x01`. Returns nullopt for other text.
std::optional<char> parse_character(const std::string& text);

}  // namespace hiveless
