#include "cli/shared_options.hpp"
#include "execution/executor.hpp"
#include "planner/plan_builder.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "csvcat",
      .summary = "Pick columns, convert formats and stack files: HiveQL's SELECT, LIMIT and UNION ALL.",
      .details = "Several inputs are matched by column name. Memory does not grow with the input.",
      .examples = R"(csvcat -n 10 --to table readings.csv
csvcat -s 'stn,temp as tenths' 2021.csv 2022.csv.gz
csvcat -e gbk sales.csv --to excel -o for-excel.csv
csvcat --schema cars.hql --lenient car.txt -o cars.jsonl)",
  });
  std::optional<size_t> limit;
  size_t offset = 0;
  InputOptions input;
  OutputOptions output;
  command.add({"-n,--limit", "N", "Stop after N rows", [&](const std::string& value) { limit = parse_count(value); }});
  command.number("--offset", "N", offset, "Skip the first N rows");
  add_input_options(command, input);
  add_output_options(command, output);
  return command.run(argc, argv, [&](QueryContext& context) {
    PlanBuilder plan = PlanBuilder::scan(input, context);
    if (limit || offset > 0) plan.limit(limit.value_or(SIZE_MAX), offset);
    execute_plan(plan.write(output), context);
  });
}
