#include "cli/shared_options.hpp"
#include "commands/function_list.hpp"
#include "execution/executor.hpp"
#include "planner/plan_builder.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "extfields",
      .summary = "Append computed columns.",
      .details = "A name that exists is replaced in place, and an item may use an earlier item's name. "
                 "Memory does not grow with the input.",
      .examples = R"(extfields --timestamp ts searches.tsv
extfields -a 'temp / 10 as degrees, if(degrees < 0, "frost", "") as note' readings.csv
extfields -a 'row_number() as id' -s id,uid,item_id visits.csv)",
  });
  std::string items;
  std::string timestamp_column;
  bool functions = false;
  InputOptions input;
  OutputOptions output;
  command.list("-a,--add", "ITEMS", items, "A list of 'EXPR as NAME', in HiveQL");
  command.text(
      "--timestamp", "COL", timestamp_column,
      "Append year, month, day and hour, zero-padded, from a column such as 20111230000005 or 2011-12-30 00:00");
  command.flag("--functions", functions, "Read nothing, and list the functions that expressions may use in any tool");
  add_input_options(command, input);
  add_output_options(command, output);
  return command.run(argc, argv, [&](QueryContext& context) {
    if (functions) return list_functions(output, context);
    if (items.empty() && timestamp_column.empty()) throw UsageError("give -a, --timestamp, or both");
    execute_plan(PlanBuilder::scan(input, context).extend(items, timestamp_column).write(output), context);
  });
}
