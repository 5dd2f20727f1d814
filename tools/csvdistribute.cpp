#include "cli/shared_options.hpp"
#include "execution/executor.hpp"
#include "planner/plan_builder.hpp"

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command({
      .name = "csvdistribute",
      .summary = "Spread rows over N files, equal keys in the same file: HiveQL's DISTRIBUTE BY.",
      .details = "Writes DIR/0.csv to DIR/<N-1>.csv, each with the header and its rows in input order. A key goes to "
                 "the same file in every run with the same N, so the files can be grouped or joined one by one, on "
                 "any machine. Memory is about 64 KB for each file.",
      .examples = R"(csvdistribute -k uid -n 16 --dir by_user searches.tsv
parallel 'dedupe -k uid {} -o {.}.first.csv' ::: by_user/*.csv)",
  });
  std::string keys;
  size_t bucket_count = 0;
  std::string directory;
  InputOptions input;
  command.list("-k,--keys", "COLS", keys,
               "The columns that decide a row's file; by default all. The states of csvgroup --partial never count");
  command.number("-n,--buckets", "N", bucket_count, "The number of files, up to 10000").required = true;
  command.text("--dir", "DIR", directory, "A folder that is empty or does not exist yet").required = true;
  add_input_options(command, input);
  return command.run(argc, argv, [&](QueryContext& context) {
    execute_plan(PlanBuilder::scan(input, context).write_buckets(keys, bucket_count, directory), context);
  });
}
