#include "cli/parse_arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <ranges>
#include <span>

#include "cli/manual.hpp"
#include "common/error.hpp"
#include "common/format.hpp"
#include "io/output_file.hpp"

namespace hiveless {
namespace {

constexpr size_t kHelpWidth = 100;
constexpr size_t kHelpIndent = 30;

// Breaks lines at spaces. The text starts in the column `indent`, and so do its further lines.
std::string wrap_text(std::string text, size_t indent) {
  for (size_t start = 0; start < text.size();) {
    size_t end = std::min(text.find('\n', start), text.size());
    if (end - start + indent > kHelpWidth) {
      const size_t space = text.rfind(' ', start + kHelpWidth - indent);
      if (space != std::string::npos && space > start) end = space;
    }
    if (end < text.size()) text.replace(end, 1, "\n" + std::string(indent, ' '));
    start = end + 1 + indent;
  }
  return text;
}

class HelpFormatter : public CLI::Formatter {
 public:
  std::string make_option(const CLI::Option* option, bool positional) const override {
    std::string usage = "  " + make_option_name(option, positional);
    if (!positional && option->get_expected_min() > 0) usage += " " + option->get_type_name();
    usage += usage.size() + 2 > kHelpIndent ? "\n" + std::string(kHelpIndent, ' ')
                                            : std::string(kHelpIndent - usage.size(), ' ');
    return usage +
           wrap_text(option->get_description() + (option->get_required() && !positional ? " (required)" : ""),
                     kHelpIndent) +
           "\n";
  }
};

void validate_and_set(const Option& option, const std::string& value) {
  try {
    if (!option.choices.empty() && !std::ranges::contains(option.choices, value)) {
      throw UsageError(
          format_text("{} is not one of {}", quote_for_message(value), join_strings(option.choices, ", ")));
    }
    option.set(value);
  } catch (const UsageError& error) {
    throw UsageError(format_text("{}: {}", option.names.substr(0, option.names.find(',')), error.what()));
  }
}

void declare_option(CLI::App& app, const Option& option) {
  const auto set_all = [&option](const CLI::results_t& values) {
    for (const std::string& value : values) validate_and_set(option, value);
    return true;
  };
  CLI::Option* declared =
      app.add_option(option.names, set_all, option.help)->group(option.group)->required(option.required);
  declared->type_name(option.value_name)->envname(option.variable);
  if (option.value_name.empty()) {
    declared->expected(0)->multi_option_policy(CLI::MultiOptionPolicy::TakeLast)->disable_flag_override();
  } else if (option.repeatable && option.names[0] != '-') {
    declared->expected(1, -1)->allow_extra_args();
  } else if (option.repeatable) {
    declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

std::string indent_lines(const std::string& lines) {
  return "  " + (lines | std::views::split('\n') | std::views::join_with(std::string_view("\n  ")) |
                 std::ranges::to<std::string>());
}

// CLI11 parses an expression such as `-x > 0` as short options.
std::string get_parse_error_advice(std::span<char*> arguments, const std::string& tool) {
  for (const std::string_view argument : arguments) {
    if (argument == "--") break;
    if (argument.starts_with('-') && !argument.starts_with("--") &&
        argument.find_first_of(" <>=") != std::string_view::npos) {
      return format_text("if {} is an expression, put -- before it and the options before that",
                         quote_for_message(argument));
    }
  }
  return format_text("see {} --help", tool);
}

}  // namespace

bool parse_arguments(const Command& command, int argc, char** argv) {
  if (argc == 3 && argv[1] == kManualOption) {
    OutputFile("-").write(render_manual(command, argv[2]));
    return false;
  }
  const CommandInfo& info = command.about();
  CLI::App app(info.summary + "\n\n" + wrap_text(info.details, 0) + "\n", info.name);
  app.formatter(std::make_shared<HelpFormatter>());
  app.footer("Examples:\n" + indent_lines(info.examples));
  app.set_version_flag("--version", info.name + " (hiveless) " HIVELESS_VERSION, "Print the version and exit");
  for (const Option& option : command.options()) declare_option(app, option);
  try {
    app.parse(argc, argv);
    return true;
  } catch (const CLI::CallForHelp&) {
    OutputFile("-").write(app.help());
  } catch (const CLI::CallForVersion&) {
    OutputFile("-").write(app.version() + "\n");
  } catch (const CLI::ParseError& error) {
    throw UsageError(format_text("{}; {}", escape_unprintable(error.what()),
                                 get_parse_error_advice({argv, argv + argc}, info.name)));
  }
  return false;
}

}  // namespace hiveless
