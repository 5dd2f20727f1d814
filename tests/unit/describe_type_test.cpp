#include "execution/type_evidence.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "memory/arena.hpp"

namespace hiveless {
namespace {

// Checks the type for every order of the cells, and every split of them between two threads.
void check_narrowest(std::vector<std::string> cells, const std::string& type, const std::string& for_hive) {
  Arena padded;
  std::sort(cells.begin(), cells.end());
  do {
    for (size_t split = 0; split <= cells.size(); ++split) {
      TypeEvidence first;
      TypeEvidence second;
      for (size_t i = 0; i < cells.size(); ++i) (i < split ? first : second).add(padded.copy(cells[i]));
      first.merge(second);
      CHECK(format_type(first.narrowest()) == type);
      CHECK(format_type(first.narrowest_for_hive()) == for_hive);
    }
  } while (std::next_permutation(cells.begin(), cells.end()));
}

TEST_CASE("the narrowest type does not depend on the order of the cells") {
  check_narrowest({"1", "-32769", "0"}, "int", "int");
  check_narrowest({"1", "0.50", "-12"}, "decimal(4,2)", "decimal(4,2)");
  check_narrowest({"1", "true"}, "string", "string");
  check_narrowest({"1", " 2"}, "string", "string");
  check_narrowest({"1", std::string(39, '9')}, "string", "string");
  check_narrowest({"2014-12-09", "2014-1-2"}, "date", "date");
  check_narrowest({"2014-12-09", "20141210"}, "date", "string");
  check_narrowest({"2014-12-09", "2014-02-30"}, "string", "string");
  check_narrowest({"2014-12-09 10:00:00", "2014-12-09 10:00:00.5"}, "timestamp", "timestamp");
  check_narrowest({"2014-12-09 10:00:00", "2014-12-09T10:00:00Z"}, "timestamp", "string");
}

}  // namespace
}  // namespace hiveless
