// The sorter and the group store against the standard containers, in memory and spilled.
#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <random>

#include "storage/aggregate_hash_table.hpp"
#include "storage/sorter.hpp"

namespace hiveless {
namespace {

struct TextSink : OutputSink {
  std::string text;
  void write(std::string_view bytes, size_t /*rows*/) override { text += bytes; }
};

struct CountingState : GroupStateOperations {
  size_t size() const override { return sizeof(uint64_t); }
  void save(const char* state, Buffer& out) const override { out.put(load<uint64_t>(state)); }
  void merge(char* state, ByteReader& saved, Arena& /*heap*/) const override {
    store(state, load<uint64_t>(state) + saved.get<uint64_t>());
  }
};

TEST_CASE("the sorter gives a stable order at any memory") {
  for (const size_t memory : {size_t{1}, size_t{400} << 10, size_t{1} << 30}) {
    CAPTURE(memory);
    std::mt19937 random(5);
    Sorter sorter(memory, 3);
    Arena arena;
    std::multimap<std::string, std::string> expected;
    for (uint64_t ordinal = 0; ordinal < 30'000; ++ordinal) {
      const std::string key = std::string(random() % 3 * 9, 'k') + std::to_string(random() % 500) + ".";
      const std::string payload = std::string(ordinal % 5000 == 7 ? 70'000 : 0, 'p') + std::to_string(ordinal) + "\n";
      sorter.add(random() % 3, arena.copy(key), ordinal, arena.copy(payload));
      expected.emplace(key, payload);
    }
    TextSink sink;
    const auto write = [](Task& task, std::span<const SortEntry> sorted, Arena&) {
      for_each_sorted(sorted, [&](Record record) { task.output.append(record.payload()); });
    };
    sorter.read(write, &sink);
    std::string text;
    for (const auto& entry : expected) text += entry.second;
    CHECK((sink.text == text));
  }
}

TEST_CASE("the group store finds each key's count and first ordinal at any memory") {
  for (const size_t memory : {size_t{1}, size_t{1} << 30}) {
    CAPTURE(memory);
    std::mt19937 random(6);
    const CountingState counting;
    AggregateHashTable groups(counting, memory, 2);
    using Counts = std::map<std::string, std::pair<uint64_t, uint64_t>>;
    Counts expected;
    for (uint64_t ordinal = 0; ordinal < 150'000;) {
      Arena arena;
      std::vector<std::string_view> keys;
      std::vector<uint64_t> ordinals;
      for (int row = 0; row < 1000; ++row, ++ordinal) {
        const std::string key =
            row % 4 == 0 ? "" : std::string(random() % 2 * 200, 'k') + std::to_string(random() % 60'000);
        keys.push_back(arena.copy(key));
        ordinals.push_back(ordinal);
        ++expected.try_emplace(key, ordinal, 0).first->second.second;
      }
      groups.add(random() % 2, keys, ordinals, arena, [](std::span<char* const> states, Selection, Arena&) {
        for (char* state : states) store(state, load<uint64_t>(state) + 1);
      });
    }
    Counts found;
    size_t visits = 0;
    std::mutex mutex;
    groups.finish([&](size_t, const AggregateHashTable::Groups& some, Arena&) {
      const std::lock_guard lock(mutex);
      for (size_t i = 0; i < some.keys.size(); ++i, ++visits) {
        found[std::string(some.keys[i])] = {some.first_ordinals[i], load<uint64_t>(some.states[i])};
      }
    });
    CHECK(visits == expected.size());
    CHECK((found == expected));
  }
}

TEST_CASE("jobs are written in order, and the earliest error is the one thrown") {
  TextSink sink;
  OrderedSection section;
  std::vector<uint64_t> passed;
  const auto work = [&](Task& task) {
    task.run_in_order(section, [&] { passed.push_back(task.index); });
    if (task.index >= 700) throw Error(std::to_string(task.index));
    task.output.append(std::to_string(task.index) + " ");
    if (task.index % 7 == 0) task.flush();
  };
  CHECK_THROWS_WITH(run_ordered_tasks(4, 1000, work, &sink), "700");
  std::string expected;
  for (int index = 0; index < 700; ++index) expected += std::to_string(index) + " ";
  CHECK(sink.text == expected);
  CHECK(std::is_sorted(passed.begin(), passed.end()));
}

}  // namespace
}  // namespace hiveless
