#include "commands/function_list.hpp"

#include "formats/small_table.hpp"
#include "functions/function_help.hpp"

namespace hiveless {

void list_functions(const OutputOptions& output, QueryContext& context) {
  std::vector<std::vector<std::string>> rows;
  for (const FunctionHelp& entry : list_function_help()) {
    rows.push_back(
        {std::string(entry.family), std::string(entry.names), std::string(entry.signature), std::string(entry.help)});
  }
  write_small_table({{"family"}, {"names"}, {"call"}, {"meaning"}}, rows, output, ',', context);
}

}  // namespace hiveless
