#include "cli/shared_options.hpp"
#include "execution/executor.hpp"
#include "planner/plan_builder.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "csvgroup",
      .summary = "Aggregate rows by group: HiveQL's GROUP BY.",
      .details = "Groups come in order of first appearance. They are held in memory, with the values of distinct "
                 "aggregates, and spill to disk past --memory.",
      .examples = R"(csvgroup -g keyword searches.tsv
csvgroup -g month,city -a 'avg(temp) / 10 as degrees, count(*) as readings' readings.csv
csvgroup -a 'count(distinct uid) as users, count_if(rank <= 10) / count(*) as top_share' searches.tsv
csvgroup -g 'month, city with rollup' -a 'avg(temp) as t, grouping(month, city) as level' readings.csv
csvgroup -g city -a 'avg(temp) as t' --partial 2022.csv -o parts/2022.csv
csvgroup -g city -a 'avg(temp) as t' --merge parts/)",
  });
  GroupOptions options;
  InputOptions input;
  OutputOptions output;
  command.list("-g,--group", "COLS", options.groups,
               "Columns or expressions to group by, optionally WITH ROLLUP, WITH CUBE or as GROUPING SETS; by default "
               "all rows are one group");
  command.list("-a,--aggregate", "ITEMS", options.items,
               "A list of 'AGGREGATE as NAME', in HiveQL; by default 'count(*) as count'");
  command.flag("--partial", options.writes_partial, "Write states that --merge can combine, instead of results");
  command.flag("--merge", options.reads_partial,
               "Read the states that --partial wrote with the same -g and -a, instead of rows");
  add_input_options(command, input);
  add_output_options(command, output);
  return command.run(argc, argv, [&](QueryContext& context) {
    if (options.writes_partial && (!output.select.empty() || output.format.value_or(Format::csv) != Format::csv)) {
      throw UsageError("--partial writes CSV with all its columns; give -s and --to to the final --merge");
    }
    execute_plan(PlanBuilder::scan(input, context).aggregate(options).write(output), context);
  });
}
