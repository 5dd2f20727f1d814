// Infers a CREATE TABLE from a file's contents.
#pragma once

#include "formats/input_options.hpp"
#include "formats/table_writer.hpp"

namespace hiveless {

// Writes a CREATE TABLE with which Hive reads the input unchanged.
void describe_as_ddl(const InputOptions& input, const OutputOptions& output, QueryContext& context);

}  // namespace hiveless
