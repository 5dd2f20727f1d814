#include "cli/shared_options.hpp"
#include "execution/executor.hpp"
#include "planner/plan_builder.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "csvfilter",
      .summary = "Keep the rows for which a condition is true: HiveQL's WHERE.",
      .details = "Partitions that the condition rules out are not opened. Memory does not grow with the input.",
      .examples = R"(csvfilter 'temp <> -9999 and year = 2022' readings.csv
csvfilter "keyword like '%天气%'" -s uid,keyword searches.tsv
csvgroup -g uid searches.tsv | csvfilter 'count > 2')",
  });
  std::string condition;
  InputOptions input;
  OutputOptions output;
  command.text("EXPR", "EXPR", condition, "The condition, in HiveQL").required = true;
  add_input_options(command, input);
  add_output_options(command, output);
  return command.run(argc, argv, [&](QueryContext& context) {
    execute_plan(PlanBuilder::scan(input, context, condition).filter(condition).write(output), context);
  });
}
