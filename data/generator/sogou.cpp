// Two days of clicks on search results, in time order. A quarter of the keywords are distinct.

#include <array>
#include <format>

#include "inputs.hpp"
#include "table_writer.hpp"
#include "words.hpp"

namespace hiveless::generator {
namespace {

constexpr auto kTopics = std::to_array<std::string_view>(
    {"", "下载", "天气", "电影", "小说", "价格", "图片", "在线观看", "是什么", "官网", " 2012", "mp3", "招聘"});
constexpr auto kStrayMarks = std::to_array<std::string_view>({"\"", ",", "\\", "'", "\\n", "\"\"", ", ", "%", " "});
constexpr auto kSites = std::to_array<std::string_view>({"www", "news", "video", "baike", "bbs", "zhidao", "blog"});

std::string keyword_of(uint64_t seed, int64_t id) {
  Random random = Random::of(seed, id);
  // Digits alone must still sort as text.
  if (id % 97 == 5) return std::format("{:03}", id);
  std::string keyword;
  if (id % 61 == 3) keyword += '"';
  append_name(keyword, id);
  if (id % 13 == 2) keyword += random.pick(kStrayMarks);
  keyword += random.pick(kTopics);
  return keyword;
}

std::string uid_of(uint64_t seed, int64_t user) {
  Random random = Random::of(~seed, user);
  std::string uid;
  append_hex(uid, random.next(), 16);
  append_hex(uid, random.next(), 16);
  return uid;
}

std::string any_url(Random& random) {
  std::string url = "http://";
  url += random.pick_skewed(kSites);
  url += ".example.com/";
  append_hex(url, random.skewed(1 << 20), 5);
  url += '/';
  append_hex(url, random.next(), 8);
  url += random.one_in(20) ? "?from=a,b" : ".html";
  return url;
}

// Like 20111230000005.
int64_t timestamp_at(int64_t second) {
  const int64_t day = 20111230 + second / 86400;
  return day * 1000000 + second / 3600 % 24 * 10000 + second / 60 % 60 * 100 + second % 60;
}

}  // namespace

void write_sogou(const Request& request, Destination& destination) {
  TableWriter table(request, destination, "sogou/sogou.utf8", '\t');
  Random random(request.seed);
  const auto unless_blank = [&](std::string text) {
    if (random.one_in(300)) text.assign(random.below(3), ' ');
    return text;
  };
  for (int64_t row = 0; row < request.rows; ++row) {
    table << timestamp_at(row * 2 * 86400 / request.rows)
          << unless_blank(uid_of(request.seed, row / 4 + random.skewed(2000)))
          << unless_blank(keyword_of(request.seed, random.skewed(request.rows + request.rows / 4, 8)))
          << 1 + random.skewed(30) << 1 + random.skewed(10) << (random.one_in(400) ? "" : any_url(random));
    table.end_row();
  }
}

}  // namespace hiveless::generator
