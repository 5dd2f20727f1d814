#include "catalog/table_directory.hpp"
#include "cli/shared_options.hpp"
#include "execution/executor.hpp"
#include "formats/fixed_width/fixed_parser.hpp"
#include "planner/plan_builder.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "fixedfields",
      .summary = "Cut fixed-width lines into columns.",
      .details =
          R"(The layout is a CSV file of name,start,width, with starts counted from 1. Cells are trimmed, and what no field covers is left out.

Blank lines are not rows. A line that ends before its last field starts is an error; --lenient reads the missing cells as empty. Memory does not grow with the input.)",
      .examples = R"(fixedfields --layout isd_lite.csv --filename station isd-lite/
fixedfields --layout accounts.csv -e gbk --count bytes accounts.txt)",
  });
  std::string layout_path;
  std::string count;
  InputOptions input;
  OutputOptions output;
  command.text("--layout", "FILE", layout_path, "The fields, as rows of name,start,width").required = true;
  command.text("--count", "UNIT", count, "What the layout counts: characters (the default), bytes or screen columns")
      .choices = {"characters", "bytes", "columns"};
  add_file_options(command, input);
  add_output_options(command, output);
  return command.run(argc, argv, [&](QueryContext& context) {
    const FixedUnit unit = count == "bytes"     ? FixedUnit::bytes
                           : count == "columns" ? FixedUnit::columns
                                                : FixedUnit::characters;
    const OpenFormat format = make_fixed_width_format(read_fixed_layout(layout_path, input.text.encoding), unit);
    const auto source = std::make_shared<ChunkedSource>(resolve_input(input), format, context);
    execute_plan(PlanBuilder::scan(input, source).write(output), context);
  });
}
