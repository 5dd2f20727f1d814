#include "cli/manual.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "common/error.hpp"
#include "common/format.hpp"
#include "formats/lines.hpp"
#include "types/schema.hpp"

namespace hiveless {
namespace {

struct OptionGroup {
  std::string name;
  std::vector<const Option*> options;
};

bool is_positional(const Option& option) { return !option.names.starts_with('-'); }

std::vector<OptionGroup> get_visible_groups(const Command& command) {
  std::vector<OptionGroup> groups;
  for (const Option& option : command.options()) {
    if (option.group.empty()) continue;
    auto group =
        std::find_if(groups.begin(), groups.end(), [&](const auto& seen) { return seen.name == option.group; });
    if (group == groups.end()) group = groups.insert(group, {option.group, {}});
    group->options.push_back(&option);
  }
  return groups;
}

std::string format_value(const Option& option) {
  if (!option.choices.empty()) return join_strings(option.choices, "|");
  return is_positional(option) ? option.names + (option.repeatable ? "..." : "") : option.value_name;
}

// Such as `-n, --limit N`.
std::string format_option_heading(const Option& option) {
  if (is_positional(option)) return format_value(option);
  const std::string names = join_strings(split_list(option.names), ", ");
  return option.value_name.empty() ? names : names + " " + format_value(option);
}

std::string format_synopsis_arguments(const Command& command) {
  std::string required;
  std::string positionals;
  for (const Option& option : command.options()) {
    if (is_positional(option)) {
      positionals +=
          option.required ? format_text(" {}", format_value(option)) : format_text(" [{}]", format_value(option));
    } else if (option.required) {
      required += format_text(" {} {}", split_list(option.names)[0], format_value(option));
    }
  }
  return required + " [OPTION...]" + positionals;
}

// Copies the text, with `escape` before each of the `special` characters.
std::string escape_characters(std::string_view text, std::string_view special, char escape) {
  std::string result;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) result += escape;
    result += c;
  }
  return result;
}

// Hyphens and quotes stay ASCII, so that an example can be pasted into a shell.
std::string escape_roff(std::string_view text) {
  constexpr std::string_view kSpecial = "\\-'`\"^~";
  constexpr std::array kEscapes{"\\e", "\\-", "\\(aq", "\\(ga", "\\(dq", "\\(ha", "\\(ti"};
  std::string result;
  for (const char c : text) {
    if (c == '.' && (result.empty() || result.back() == '\n')) result += "\\&";
    const size_t special = kSpecial.find(c);
    result += special == std::string_view::npos ? std::string_view(&c, 1) : kEscapes[special];
  }
  return result;
}

std::string render_man_page(const Command& command) {
  const CommandInfo& about = command.about();
  std::string page = format_text(
      ".\\\" -*- coding: UTF-8 -*-\n.TH {0} 1 \"\" hiveless \"User Commands\"\n.nh\n.ad l\n"
      ".SH NAME\n{0} \\- {1}\n.SH SYNOPSIS\n\\fB{0}\\fR{2}\n.SH DESCRIPTION\n",
      escape_roff(about.name), escape_roff(about.summary), escape_roff(format_synopsis_arguments(command)));
  for (LineSplitter lines(about.details); !lines.done();) {
    const std::string_view line = lines.next();
    page += (line.empty() ? ".PP" : escape_roff(line)) + "\n";
  }
  page += ".SH OPTIONS\n.TP\n\\fB\\-h, \\-\\-help, \\-\\-version\\fR\nPrint the help or the version, and exit\n";
  for (const OptionGroup& group : get_visible_groups(command)) {
    if (group.name != "Options") page += ".SS " + escape_roff(group.name) + "\n";
    for (const Option* option : group.options) {
      page +=
          format_text(".TP\n\\fB{}\\fR\n{}\n", escape_roff(format_option_heading(*option)), escape_roff(option->help));
    }
  }
  return page + format_text(
                    ".SH EXAMPLES\n.nf\n{}\n.fi\n.SH EXIT STATUS\n"
                    "0 on success, 1 for invalid data or an I/O error, 2 for a usage error.\n",
                    escape_roff(about.examples));
}

// With an empty COMPREPLY, `complete -o default` makes bash complete file names.
std::string render_bash_completion(const Command& command) {
  std::string cases;
  std::vector<std::string_view> names{"--help", "--version"};
  std::vector<std::string> first_words;
  for (const Option& option : command.options()) {
    if (option.group.empty()) continue;
    if (is_positional(option)) {
      first_words.insert(first_words.end(), option.choices.begin(), option.choices.end());
      continue;
    }
    const std::vector<std::string_view> aliases = split_list(option.names);
    names.insert(names.end(), aliases.begin(), aliases.end());
    if (option.value_name.empty()) continue;
    const bool takes_path = option.value_name == "FILE" || option.value_name == "DIR";
    const std::string action = !option.choices.empty() ? format_text("words='{}'", join_strings(option.choices, " "))
                               : takes_path            ? "return"
                                                       : "compopt +o default 2>/dev/null; return";
    cases += format_text("    {}) {} ;;\n", join_strings(aliases, "|"), action);
  }
  return format_text(R"(# bash completion for {0}, generated from its options.
_hiveless_{0}() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words=
  COMPREPLY=()
  case $previous in
{1}    *)
      ((COMP_CWORD > 1)) || words='{3}'
      [[ $current != -* ]] || words='{2}'
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _hiveless_{0} {0} hiveless-{0}
)",
                     command.about().name, cases, join_strings(names, " "), join_strings(first_words, " "));
}

std::string escape_markdown(std::string_view text) { return escape_characters(text, "\\`*_<>|[$", '\\'); }

// Groups have headings of their own, so that docs/tools.md can list those that tools share just once.
std::string render_markdown_section(const Command& command) {
  const CommandInfo& about = command.about();
  std::string text =
      format_text("## {0}\n\n{1}\n\n    {0}{2}\n\n{3}\n\n```sh\n{4}\n```\n", about.name, escape_markdown(about.summary),
                  format_synopsis_arguments(command), escape_markdown(about.details), about.examples);
  for (const OptionGroup& group : get_visible_groups(command)) {
    text += format_text("\n### {}\n\n| option | meaning |\n|---|---|\n", group.name);
    for (const Option* option : group.options) {
      text += format_text("| `{}` | {} |\n", escape_characters(format_option_heading(*option), "|", '\\'),
                          escape_markdown(option->help));
    }
  }
  return text;
}

}  // namespace

std::string render_manual(const Command& command, std::string_view format) {
  if (format == "man") return render_man_page(command);
  if (format == "bash") return render_bash_completion(command);
  if (format == "markdown") return render_markdown_section(command);
  throw UsageError(format_text("{} takes man, bash or markdown, not {}", kManualOption, quote_for_message(format)));
}

}  // namespace hiveless
