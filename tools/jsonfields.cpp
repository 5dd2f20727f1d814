#include "catalog/table_directory.hpp"
#include "cli/shared_options.hpp"
#include "execution/executor.hpp"
#include "formats/json/json_parser.hpp"
#include "planner/plan_builder.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "jsonfields",
      .summary = "Turn JSON into rows and columns: Hive's get_json_object.",
      .details =
          R"(Reads JSON Lines, or one JSON document. A top-level array, on a line or as the document, gives a row for each element, and paths start at the element. Without -a the columns are the first object's keys, and a later new key is an error.

A path is $ followed by .key, ['any key'], [n] counted from 0, and [*]. Strings come unescaped, numbers keep their digits, objects and arrays come as compact JSON, and null or no match is NULL.

All of the text is checked, also what no path asks for. A broken line is an error, a rejected row, or with --lenient a row of NULLs; a broken document always stops the tool. Values may nest 1000 deep. Memory does not grow with the input.)",
      .examples = R"(jsonfields posts.json
jsonfields -a '$.userId as uid, $.pic_list[0] as picture' weibo.json
jsonfields -a '$.id, $.items[*].price as prices' --rejects broken.csv orders.jsonl.gz)",
  });
  std::string paths;
  InputOptions input;
  OutputOptions output;
  command.list("-a,--add", "'$.PATH as NAME, ...'", paths, "The columns to take from each row");
  add_file_options(command, input);
  add_output_options(command, output);
  return command.run(argc, argv, [&](QueryContext& context) {
    const OpenFormat format = make_json_format(paths, input.read.union_columns);
    const auto source = std::make_shared<ChunkedSource>(resolve_input(input), format, context);
    execute_plan(PlanBuilder::scan(input, source).write(output), context);
  });
}
