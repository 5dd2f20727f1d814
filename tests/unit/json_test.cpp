#include <doctest/doctest.h>

#include <random>
#include <string>
#include <utility>

#include "common/error.hpp"
#include "formats/json/json_boundary_finder.hpp"
#include "formats/json/json_escapes.hpp"
#include "formats/json/json_framing.hpp"
#include "formats/json/json_path.hpp"
#include "types/json_syntax.hpp"
#include "vector_targets.hpp"

namespace hiveless {
namespace {

// What JsonBoundaryFinder::cut promises, a byte at a time.
size_t cut_plainly(std::string_view block, JsonBoundaryFinder& state) {
  size_t cut = 0;
  for (size_t at = 0; at < block.size(); ++at) {
    const char c = block[at];
    const bool is_escaped = std::exchange(state.is_escaped, c == '\\' && !state.is_escaped);
    if (c == '"' && !is_escaped) state.is_in_string = !state.is_in_string;
    if (state.is_in_string) continue;
    if ((c == '[' || c == '{') && state.depth++ == 0) {
      state.is_in_array = c == '[';
      cut = at;
    }
    if ((c == ']' || c == '}') && state.depth > 0) --state.depth;
    if (c == ',' && state.depth == 1 && state.is_in_array) cut = at;
  }
  return cut;
}

TEST_CASE("the JSON cutter agrees with a plain one on blocks of any size") {
  std::mt19937 random(1);
  Arena padded;
  for (int round = 0; round < 300; ++round) {
    const std::string_view alphabet = round % 2 == 0 ? "\\\\\\\"[]{},x" : "\"[]{},xxxxxxxxxxxxxxxxxxxx";
    JsonBoundaryFinder fast;
    JsonBoundaryFinder plain;
    for (int blocks = 0; blocks < 10; ++blocks) {
      std::string block(random() % 200, ' ');
      for (char& c : block) c = alphabet[random() % alphabet.size()];
      REQUIRE(fast.find_last_row_end(padded.copy(block)) == cut_plainly(block, plain));
      REQUIRE(fast.depth == plain.depth);
      REQUIRE(fast.is_escaped == plain.is_escaped);
    }
  }
}

TEST_CASE("each escape is either common or found") {
  on_each_vector_target([] {
    std::mt19937 random(4);
    for (int round = 0; round < 2000; ++round) {
      std::string padded;
      const size_t size = random() % 200;
      while (padded.size() < size + kPadding) padded += R"(\\\"/nux)"[random() % (round % 2 == 0 ? 7 : 8)];
      const std::string_view text(padded.data(), size);
      CAPTURE(padded);
      for (size_t at = 0, from = 0; at <= size; at += at < size && text[at] == '\\' ? 2 : 1) {
        if (at < size && (text[at] != '\\' || (at + 1 < size && text[at + 1] < 'u'))) continue;
        REQUIRE(find_rare_json_escape(text, from) == at);
        from = at + 2;
      }
    }
  });
}

TEST_CASE("a file's head tells JSON Lines from a document") {
  Arena padded;
  const auto framing = [&](std::string_view text, bool is_whole = true) {
    return detect_json_framing(padded.copy(text), is_whole);
  };
  CHECK(framing("") == JsonFraming::lines);
  CHECK(framing("{\"a\":\"[\"}\n", false) == JsonFraming::lines);
  CHECK(framing("{\"a\":\n{\"a\":1}\n{\"a\":2}\n", false) == JsonFraming::lines);
  CHECK(framing("{\"a\":\"cut off\n", false) == JsonFraming::lines);
  CHECK(framing("[\n{}\n,\n{}\n]") == JsonFraming::document);
  CHECK(framing("{\n}\n{}\n{}\n") == JsonFraming::document);
  CHECK(framing("[" + std::string(kJsonHeadBytes, ' '), false) == JsonFraming::document);
  CHECK(!framing("[\n{},\n", false).has_value());
}

TEST_CASE("JSON literals follow the standard") {
  for (const char* good : {"0", "-0", "10.50", "1e400", "-1.5E-3", "123456789012345678901234567890", "null"}) {
    CHECK_MESSAGE(is_json_literal(good), good);
  }
  for (const char* bad : {"", "-", "01", "+1", ".5", "1.", "1e", "1e+", "0x1", "NaN", "True", "nulls"}) {
    CHECK_MESSAGE(!is_json_literal(bad), bad);
  }
}

TEST_CASE("JSON paths are read step by step") {
  using Step = JsonStep::Kind;
  const auto columns = parse_json_columns("$.用户.tags[12][*]['it''s, odd'] AS `a b`,\n $.id");
  REQUIRE(columns.size() == 2);
  CHECK(columns[0].name == "a b");
  const std::vector<JsonStep> steps{
      {Step::key, "用户"}, {Step::key, "tags"}, {Step::index, "", 12}, {Step::every_element}, {Step::key, "it's, odd"}};
  CHECK((columns[0].path == steps));
  CHECK(columns[1].name == "id");
  for (const char* bad : {"", "a", "$.", "$..a", "$.*", "$[-1]", "$[1", "$['a]", "$.a b", "$.a as ", "$.a,",
                          "$.a, $.b as a", "$[99999999999999999999]"}) {
    CHECK_THROWS_AS_MESSAGE(parse_json_columns(bad), UsageError, bad);
  }
}

}  // namespace
}  // namespace hiveless
