// Command-line options that describe the text which the database tools read or write, with Sqoop's names.
#pragma once

#include <string>

#include "cli/command.hpp"
#include "connectors/sqoop/options.hpp"
#include "connectors/sqoop/source.hpp"
#include "formats/table_writer.hpp"

namespace hiveless::sqoop {

// The shared input options, --export-dir, --columns, and the field and line terminators.
void add_source_options(Command& command, SourceOptions& options);

// The shared output options, and the field and line terminators.
void add_sqoop_output_options(Command& command, OutputOptions& output);

// `description` says in the help what the marker represents.
void add_null_option(Command& command, const std::string& name, const std::string& description, std::string& marker);

// --PREFIXnull-string and --PREFIXnull-non-string.
void add_null_options(Command& command, const std::string& prefix, NullMarkers& markers);

}  // namespace hiveless::sqoop
