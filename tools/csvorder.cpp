#include "cli/shared_options.hpp"
#include "execution/executor.hpp"
#include "planner/plan_builder.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "csvorder",
      .summary = "Sort rows: HiveQL's ORDER BY.",
      .details = "NULL sorts first, then numbers by value, dates by time, and text by bytes. Rows that tie keep their "
                 "order. The rows are held in memory, and spill to disk past --memory.",
      .examples = R"(csvorder --by 'province, temp desc' readings.csv
csvorder --by 'length(keyword) desc' --memory 500M searches.tsv -o longest.tsv)",
  });
  std::string order;
  InputOptions input;
  OutputOptions output;
  command.list("--by", "ORDER", order, "An ORDER BY list of columns or expressions, each with asc or desc").required =
      true;
  add_input_options(command, input);
  add_output_options(command, output);
  return command.run(argc, argv, [&](QueryContext& context) {
    execute_plan(PlanBuilder::scan(input, context).sort(order).write(output), context);
  });
}
