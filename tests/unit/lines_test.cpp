#include "formats/lines.hpp"

#include <doctest/doctest.h>

#include <string>

namespace hiveless {
namespace {

std::string bracketed_lines(std::string_view text) {
  std::string result;
  for (LineSplitter lines(text); !lines.done();) {
    result.append("[").append(lines.next());
    if (lines.was_ended()) result += ']';
  }
  return result;
}

TEST_CASE("LF, CRLF and CR each end one line") {
  CHECK(bracketed_lines("").empty());
  CHECK(bracketed_lines("a\nb\r\nc\rd") == "[a][b][c][d");
  CHECK(bracketed_lines("\n\r\r\n\n") == "[][][][]");
  CHECK(bracketed_lines("a\r") == "[a]");
}

}  // namespace
}  // namespace hiveless
