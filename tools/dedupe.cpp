#include <algorithm>

#include "cli/shared_options.hpp"
#include "execution/executor.hpp"
#include "planner/plan_builder.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "dedupe",
      .summary = "Drop repeated rows: HiveQL's DISTINCT.",
      .details = "Rows keep their order. The different keys are held in memory, and spill to disk past --memory.",
      .examples = R"(dedupe readings.csv
dedupe -s uid,keyword searches.tsv
dedupe -k securityid --keep last quotes.csv
dedupe -k uid --keep repeated --count times searches.tsv)",
  });
  DistinctOptions options;
  InputOptions input;
  OutputOptions output;
  command.list("-k,--key", "COLS", options.key, "The columns to compare; by default those written");
  const std::vector<std::string> keeps{"first", "last", "unique", "repeated"};
  const auto set_keep = [&](const std::string& name) {
    options.kept_row = KeptRow(std::find(keeps.begin(), keeps.end(), name) - keeps.begin());
  };
  command
      .add({"--keep", "WHICH",
            "Of each key: first (the default), last, unique (only if it occurs once) or repeated (the first, only if "
            "it occurs again)",
            set_keep})
      .choices = keeps;
  command.text("--count", "NAME", options.count_name, "Append how often each key occurs");
  add_input_options(command, input);
  add_output_options(command, output);
  return command.run(argc, argv, [&](QueryContext& context) {
    execute_plan(PlanBuilder::scan(input, context).deduplicate(options, output.select).write(output), context);
  });
}
