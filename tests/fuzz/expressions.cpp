// The input is run as each kind of clause, on a table of awkward values. Its first byte picks the clause.
#include "execution/executor.hpp"
#include "harness.hpp"
#include "planner/plan_builder.hpp"

namespace {

constexpr std::string_view kTable = R"(n,d,t,i,s,x
1,2014-12-09,天气 a,7,,0.5
-9223372036854775808,9999-12-31 23:59:59,http://a.b/c?d=e#f,-2147483648,é,-1e308
99999999999999999999999999999999999999,0000-01-01,"a,b",0,\N,NaN
0.00000000000000000000000000000000000001,2000年2月29日,%_\,,12,
,,1e400,2147483647,2014-1-2,0
)";

}  // namespace

void hiveless::fuzz(std::string_view input) {
  if (input.empty()) return;
  static const MemoryFile table(kTable);
  InputOptions from;
  from.paths = {table.path()};
  from.read.types = "i int, s string, x double";
  from.read.lenient = (input[0] & 4) == 0;
  OutputOptions to;
  to.path = "/dev/null";

  QueryContext context;
  const std::string text(input.substr(1));
  PlanBuilder plan = PlanBuilder::scan(from, context);
  switch (input[0] & 3) {
    case 0:
      plan.filter(text);
      break;
    case 1:
      plan.extend(text);
      break;
    case 2:
      plan.aggregate({"i % 2", text});
      break;
    default:
      plan.sort(text);
  }
  execute_plan(plan.write(to), context);
}
