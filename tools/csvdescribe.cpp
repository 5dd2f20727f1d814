#include "cli/shared_options.hpp"
#include "commands/describe_ddl.hpp"
#include "execution/executor.hpp"
#include "planner/plan_builder.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "csvdescribe",
      .summary = "Profile each column, or write a CREATE TABLE for a file: Hive's DESCRIBE.",
      .details =
          R"(Writes a row for each column: its type, how many cells are missing, how many values differ, the least and the greatest, and the commonest with its count. All are exact. Of equally common values, the first in the input is shown.

The type is the declared one, or the narrowest that holds every cell. Numbers such as 007, whose spelling would be lost, make a string.

The input is read once. Memory grows with the different values, up to --memory; --ddl needs next to none.)",
      .examples = R"(csvdescribe sales.csv
csvdescribe t_reverse_repurchase/ -s column,type
csvdescribe --ddl -t --names ts,uid,keyword,rank,byOrder,url sogou.utf8 -o sogou.hql)",
  });
  bool ddl = false;
  InputOptions input;
  OutputOptions output;
  command.flag("--ddl", ddl, "Write a CREATE TABLE with which Hive reads the file as it stands");
  add_input_options(command, input);
  add_output_options(command, output);
  return command.run(argc, argv, [&](QueryContext& context) {
    if (ddl) return describe_as_ddl(input, output, context);
    execute_plan(PlanBuilder::scan(input, context).profile().write(output), context);
  });
}
