#include "database_options/text_options.hpp"

#include "cli/shared_options.hpp"
#include "common/error.hpp"
#include "common/format.hpp"
#include "database_options/ignored_options.hpp"

namespace hiveless::sqoop {
namespace {

void add_field_terminator_option(Command& command, const std::string& name, const std::string& help,
                                 std::optional<char>& separator) {
  command.add({name, "CHAR", help, [&separator](const std::string& text) { separator = parse_separator(text); }});
}

// The value is only validated: rows are written with LF, and LF, CRLF and CR all end an input row.
void add_line_terminator_option(Command& command, const std::string& name, bool is_input) {
  const auto validate = [is_input](const std::string& text) {
    const std::optional<char> terminator = parse_character(text);
    if (terminator == '\n' || (is_input && terminator == '\r')) return;
    throw UsageError(
        format_text("{} is not supported; as in Hive's text tables, rows end with '\\n'", quote_for_message(text)));
  };
  command.add(
      {name, "CHAR", is_input ? R"(The row terminator: '\n' or '\r')" : R"(The row terminator: only '\n')", validate});
}

}  // namespace

void add_source_options(Command& command, SourceOptions& options) {
  command.group("Rows to send");
  command.text("--export-dir", "PATH", options.export_dir,
               "Read this directory or file of Hive text: no header, no quoting");
  command.list("--columns", "COLS", options.columns,
               "Send just these columns, where `a as b` renames; for --export-dir and -H, the fields' names");
  // Options take effect in the order in which they are added, so the --input- form overrides the other, as in Sqoop.
  std::optional<char>& separator = options.input.text.separator;
  add_field_terminator_option(command, "--fields-terminated-by", "The input's separator, as -d", separator);
  add_field_terminator_option(command, "--input-fields-terminated-by", "The same, with precedence", separator);
  add_line_terminator_option(command, "--lines-terminated-by", true);
  add_line_terminator_option(command, "--input-lines-terminated-by", true);
  add_input_options(command, options.input);
}

void add_sqoop_output_options(Command& command, OutputOptions& output) {
  add_field_terminator_option(command, "--fields-terminated-by", "The output's separator, as -D", output.separator);
  add_line_terminator_option(command, "--lines-terminated-by", false);
  // Sqoop's import accepts these for the parser class that it generates. They do not affect the output.
  add_ignored_options(command, {"--input-fields-terminated-by", "--input-lines-terminated-by"}, "CHAR");
  add_output_options(command, output);
}

void add_null_option(Command& command, const std::string& name, const std::string& description, std::string& marker) {
  // Sqoop inserts the value into Java source, so its users write `\\N`.
  const auto set = [&marker](const std::string& text) { marker = text == R"(\\N)" ? "\\N" : text; };
  command.add({name, "TEXT", "The text for " + description + "; by default \\N", set});
}

void add_null_options(Command& command, const std::string& prefix, NullMarkers& markers) {
  add_null_option(command, "--" + prefix + "null-string", "NULL in text columns", markers.string_marker);
  add_null_option(command, "--" + prefix + "null-non-string", "NULL in other columns", markers.non_string_marker);
}

}  // namespace hiveless::sqoop
