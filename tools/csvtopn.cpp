#include "cli/shared_options.hpp"
#include "execution/executor.hpp"
#include "planner/plan_builder.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "csvtopn",
      .summary = "Keep the best N rows of each group: HiveQL's row_number() over (...) <= N.",
      .details = "Groups come in order of first appearance, best row first, and rows that tie keep their order. "
                 "N rows of each group are held in memory, and spill to disk past --memory.",
      .examples = R"(csvtopn -n 3 -g month --by temp readings.csv
csvgroup -g keyword searches.tsv | csvtopn -n 20 --by 'count desc, keyword' --rank place
csvtopn -n 1 -g securityid --by 'offerpx1 asc' --ties quotes.csv)",
  });
  TopNOptions options;
  InputOptions input;
  OutputOptions output;
  command.number("-n,--limit", "N", options.count, "The rows to keep of each group").required = true;
  command.list("--by", "ORDER", options.order, "An ORDER BY list; a first key with no direction means largest first")
      .required = true;
  command.list("-g,--group", "COLS", options.groups,
               "Columns or expressions to group by; by default all rows are one group");
  command.text("--rank", "NAME", options.rank_name, "Append each row's place in its group, from 1");
  command.flag("--ties", options.keeps_ties,
               "Also keep the rows that tie with the last; tied rows then share a place, as in rank()");
  add_input_options(command, input);
  add_output_options(command, output);
  return command.run(argc, argv, [&](QueryContext& context) {
    execute_plan(PlanBuilder::scan(input, context).keep_top_rows(options).write(output), context);
  });
}
