// Posts, one to a line, each as a JSON array of one object whose numbers are strings.

#include <array>
#include <format>

#include "inputs.hpp"
#include "random.hpp"
#include "words.hpp"

namespace hiveless::generator {
namespace {

constexpr auto kSources = std::to_array<std::string_view>(
    {"新浪微博", "iPhone客户端", "Android客户端", "iPad客户端", "皮皮时光机", "IPHONE 5s", "360浏览器", "", "iphone"});
// As they stand inside a JSON string.
constexpr auto kPunctuation =
    std::to_array<std::string_view>({"，", "。", "！", " ", ",", "#", "@", "[哈哈]", R"(\")", R"(\n)", R"(\\)", R"(\/)",
                                     R"(\u4e2d)", R"(\ud83d\ude00)"});

// Builds one line, a member at a time.
class Post {
 public:
  void begin() { line_ = "[{"; }

  void add(std::string_view key, std::string_view text) { add_member(key, "\"", text, "\","); }
  void add(std::string_view key, int64_t number) { add(key, std::to_string(number)); }
  void add_array(std::string_view key, std::string_view elements) { add_member(key, "[", elements, "],"); }

  std::string_view end() {
    line_.pop_back();
    return line_ += "}]";
  }

 private:
  void add_member(std::string_view key, std::string_view open, std::string_view value, std::string_view close) {
    line_.append("\"").append(key).append("\":").append(open).append(value).append(close);
  }

  std::string line_;
};

std::string any_content(Random& random) {
  std::string content;
  for (int64_t phrases = 1 + random.skewed(16, 2); phrases > 0; --phrases) {
    append_name(content, random.below(50000000));
    content += random.pick_skewed(kPunctuation);
  }
  return content;
}

std::string any_pictures(Random& random) {
  std::string pictures;
  for (int64_t count = random.percent(55) ? 0 : 1 + random.skewed(3); count > 0; --count) {
    pictures += "\"http://example.com/";
    append_hex(pictures, random.next(), 12);
    pictures += count > 1 ? ".jpg\"," : ".jpg\"";
  }
  return pictures;
}

}  // namespace

void write_weibo(const Request& request, Destination& destination) {
  destination.begin_file("weibo/weibo.json");
  Random random(request.seed);
  Post post;
  const auto is_damaged = [&] { return !request.clean && random.one_in(100); };
  const auto add_count = [&](std::string_view key) {
    if (is_damaged()) {
      if (random.one_in(2)) post.add(key, random.one_in(2) ? "" : "1万");
    } else {
      post.add(key, random.percent(60) ? 0 : random.skewed(50000));
    }
  };
  for (int64_t row = 0; row < request.rows; ++row) {
    const int64_t user =
        Random::of(request.seed, random.skewed(request.rows / 15 + 1, 16)).between(10000000, 3999999999);
    const int64_t id = 3650000000000000 + row * 1000 + random.below(1000);
    const int64_t created = 1386000000 + random.below(1200000);
    post.begin();
    post.add("beCommentWeiboId", "");
    post.add("beForwardWeiboId", random.one_in(4) ? std::to_string(id - random.below(1000000)) : "");
    post.add("catchTime", created + random.below(90000));
    add_count("commentCount");
    post.add("content", any_content(random));
    post.add("createTime", created);
    for (const std::string_view key : {"info1", "info2", "info3", "mlevel"}) post.add(key, "");
    post.add_array("musicurl", "");
    post.add_array("pic_list", any_pictures(random));
    add_count("praiseCount");
    add_count("reportCount");
    post.add("source", random.pick_skewed(kSources));
    if (!is_damaged()) post.add("userId", user);
    post.add_array("videourl", "");
    post.add("weiboId", id);
    post.add("weiboUrl", std::format("http://example.com/{}/{:x}", user, row));
    const std::string_view line = post.end();
    // A crawler that is stopped leaves half a line.
    destination.write_line(is_damaged() ? line.substr(0, line.find("\"createTime\"")) : line);
  }
}

}  // namespace hiveless::generator
