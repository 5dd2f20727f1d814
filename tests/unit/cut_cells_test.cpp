#include <doctest/doctest.h>

#include "vector/conversion.hpp"
#include "vector/source_batch.hpp"

namespace hiveless {
namespace {

TEST_CASE("a declared cell that is not marked is cut to what reading and printing it gives") {
  MemoryBatch batch;
  const Schema no_columns;
  batch.reset(no_columns, ErrorPolicy::lenient);
  std::vector<std::string> spellings{""};
  for (size_t shorter = 0; spellings[shorter].size() < 5; ++shorter) {
    for (const char c : std::string_view("07.-e")) spellings.push_back(spellings[shorter] + c);
  }
  spellings.insert(spellings.end(), {"99999999", "999999999", "0.000001", "0.000000", "1234567.", "123456.0", "1.0北"});
  std::vector<std::string_view> cells;
  for (const std::string& spelling : spellings) {
    if (!spelling.empty()) cells.push_back(batch.arena().copy(spelling + "5").substr(0, spelling.size()));
  }
  batch.set_size(cells.size());

  for (const char* name : {"int", "bigint", "double"}) {
    const Field field{"v", parse_type(name)};
    const StringSpan printed =
        print_values(read_values(field, make_text_vector(cells), batch, batch.rows()), batch.arena());
    std::vector<std::string_view> cut = cells;
    std::vector<uint8_t> changed(cells.size());
    cut_or_mark_changed_cells(field.type, cut, changed);
    size_t shortened = 0;
    for (size_t i = 0; i < cells.size(); ++i) {
      if (changed[i] == 0 && cut[i] != printed[i]) FAIL(name, " ", std::string(cells[i]), " as ", std::string(cut[i]));
      shortened += cut[i].size() < cells[i].size() ? 1 : 0;
    }
    CHECK(shortened > 5);
  }
}

}  // namespace
}  // namespace hiveless
