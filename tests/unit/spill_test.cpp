// Room on the disk, and rows that wait there.
#include <doctest/doctest.h>

#include <random>

#include "common/format.hpp"
#include "storage/spilled_probe_input.hpp"

namespace hiveless {
namespace {

TEST_CASE("blocks keep their bytes while the room around them is reused, in the cache and past it") {
  for (const uint64_t cached_bytes : {uint64_t{0}, uint64_t{3} << 20, UINT64_MAX}) {
    CAPTURE(cached_bytes);
    std::mt19937 random(7);
    SpillManager space(cached_bytes);
    std::vector<std::pair<SpillBlock, std::string>> held(12);
    for (int step = 0; step < 150; ++step) {
      auto& [block, expected] = held[random() % held.size()];
      Buffer text;
      block.read(text);
      REQUIRE((text.view() == expected));
      const size_t from = random() % (expected.size() + 1);
      std::string piece(random() % (expected.size() - from + 1), 0);
      block.read(from, piece.size(), piece.data());
      REQUIRE((piece == expected.substr(from, piece.size())));

      text.clear();
      for (const size_t size = random() % (size_t{2} << random() % 3 * 10); text.size() < size;) text.put(random());
      block = SpillBlock(text, space);
      expected = text.view();
    }
  }
}

struct Lines : OutputSink {
  std::string text;
  void write(std::string_view bytes, size_t /*rows*/) override { text += bytes; }
};

TEST_CASE("deferred rows come back in order with their answers, however finely the parts are split") {
  constexpr size_t kJobs = 40;
  constexpr size_t kRowsPerJob = 3000;
  const auto answer_count = [](std::string_view key) { return static_cast<size_t>(key.back() - '0') % 3; };
  std::string expected;
  for (size_t row = 0; row < kJobs * kRowsPerJob; ++row) {
    const std::string key = std::to_string(row);
    for (size_t i = 0; i < answer_count(key); ++i) expected += format_text("row {0}: {0}/{1}\n", key, i);
  }
  // A part has about 470 keys, which stay whole, are sliced, or are written again.
  for (const size_t most_keys : {1000, 200, 30}) {
    CAPTURE(most_keys);
    SpilledProbeInput deferred(1, 3);
    run_ordered_tasks(3, kJobs, [&](Task& task) {
      Arena arena;
      std::vector<std::string_view> keys;
      std::vector<std::string_view> rows;
      for (size_t row = task.index * kRowsPerJob; keys.size() < kRowsPerJob; ++row) {
        rows.push_back(arena.copy(format_text("row {}", row)));
        keys.push_back(rows.back().substr(4));
      }
      deferred.add(task, {keys, hash_keys(keys, arena), {}, rows}, arena);
    });
    deferred.look_up(nullptr, [&](size_t, std::span<const SpillPartition> parts, MatchWriter& matches) {
      size_t seen = 0;
      return parts[0].read([&](const Records& some, Arena& scratch) {
        for (const std::string_view key : some.keys) {
          for (size_t i = 0; i < answer_count(key); ++i) matches.add(scratch.copy(format_text("{}/{}", key, i)));
          matches.end_row();
        }
        return (seen += some.keys.size()) <= most_keys;
      });
    });
    Lines lines;
    const auto write = [](Task& task, StringSpan rows, StringSpan matches, Arena&) {
      for (size_t i = 0; i < rows.size(); ++i) task.output.append(format_text("{}: {}\n", rows[i], matches[i]));
    };
    deferred.replay_rows(write, &lines);
    CHECK((lines.text == expected));
  }
}

}  // namespace
}  // namespace hiveless
