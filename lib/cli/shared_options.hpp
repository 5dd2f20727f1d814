// The options that all tools have in common.
#pragma once

#include "cli/command.hpp"
#include "formats/input_options.hpp"
#include "formats/table_writer.hpp"

namespace hiveless {

// FILE..., and the options that suit any text: -e, -K, --types, --filename, --union, --lenient, --rejects, --range.
void add_file_options(Command& command, InputOptions& input);

// Those, and the options of delimited text.
void add_input_options(Command& command, InputOptions& input);

// Each input option for both inputs of a join, and as --left-X and --right-X for one.
void add_join_input_options(Command& command, InputOptions& left, InputOptions& right);

// --to, with `default_help` as the end of its help.
void add_format_option(Command& command, OutputOptions& output, const std::string& default_help);

// -s, -o, --to and -D.
void add_output_options(Command& command, OutputOptions& output);

}  // namespace hiveless
