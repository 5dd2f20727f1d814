// A test program that runs several of the tools' operations as one plan, for comparison with a pipe of the tools.
#include <map>
#include <ranges>

#include "cli/shared_options.hpp"
#include "common/format.hpp"
#include "execution/executor.hpp"
#include "planner/plan_builder.hpp"

namespace hiveless {
namespace {

// `step` is an operation's name and its arguments, separated by semicolons.
void add_step(PlanBuilder& plan, const std::string& step, QueryContext& context) {
  const auto words = std::views::split(step, ';') | std::ranges::to<std::vector<std::string>>();
  const std::string& name = words.at(0);
  if (name == "filter") {
    plan.filter(words.at(1));
  } else if (name == "extend") {
    plan.extend(words.at(1));
  } else if (name == "select") {
    plan.select(words.at(1));
  } else if (name == "limit") {
    plan.limit(std::stoul(words.at(1)));
  } else if (name == "sort") {
    plan.sort(words.at(1));
  } else if (name == "group") {
    plan.aggregate({words.at(1), words.at(2)});
  } else if (name == "top") {
    plan.keep_top_rows({std::stoul(words.at(1)), words.at(2), words.at(3), words.at(4)});
  } else if (name == "dedupe") {
    plan.deduplicate({words.at(1), words.at(2) == "last" ? KeptRow::last : KeptRow::first, words.at(3)});
  } else {
    const std::map<std::string, JoinKind> kinds{{"inner", JoinKind::inner}, {"left", JoinKind::left},
                                                {"right", JoinKind::right}, {"outer", JoinKind::full},
                                                {"semi", JoinKind::semi},   {"anti", JoinKind::anti}};
    InputOptions right;
    right.paths = {words.at(1)};
    plan.join(PlanBuilder::scan(right, context), {kinds.at(name), false, words.at(2), "", words.at(3)});
  }
}

}  // namespace
}  // namespace hiveless

int main(int argc, char** argv) {
  using namespace hiveless;
  Command command(
      {.name = "fused_steps", .summary = "Run several operations in one process.", .details = {}, .examples = {}});
  std::vector<std::string> steps;
  bool prints_counters = false;
  InputOptions input;
  OutputOptions output;
  command.add({"--step", "STEP", "An operation", [&](const std::string& step) { steps.push_back(step); }}).repeatable =
      true;
  command.flag("--counters", prints_counters, "Print the copied, encoded and spilled bytes on standard error");
  add_input_options(command, input);
  add_output_options(command, output);
  return command.run(argc, argv, [&](QueryContext& context) {
    PlanBuilder plan = PlanBuilder::scan(input, context);
    for (const std::string& step : steps) add_step(plan, step, context);
    QueryProfile profile;
    execute_plan(plan.write(output), context, {.profile = prints_counters ? &profile : nullptr});
    if (!prints_counters) return;
    OperatorStatistics total;
    for (const OperatorStatistics& statistics : std::views::values(profile.operators)) {
      total.copied_bytes += statistics.copied_bytes;
      total.encoded_bytes += statistics.encoded_bytes;
      total.spilled_bytes += statistics.spilled_bytes;
    }
    context.warnings.push_back(
        format_text("copied={} encoded={} spilled={}", total.copied_bytes, total.encoded_bytes, total.spilled_bytes));
  });
}
