#include "words.hpp"

namespace hiveless::generator {

constexpr std::string_view kCharacters =
    "安宁平阳江河山川海湖林原城州京华东西南北中新长永兴昌德庆康泰和丰金银铜玉石泉云雨风雪春夏秋冬"
    "天地日月星光明清白青红黄龙凤马鹿花草松竹梅兰文武学书画歌乐影视游戏车路桥门家园田米茶酒衣电网";
constexpr int64_t kCharacterBytes = 3;
constexpr int64_t kCharacterCount = std::ssize(kCharacters) / kCharacterBytes;

void append_name(std::string& text, int64_t number) {
  // The offset gives every name at least two characters.
  for (int64_t rest = number + kCharacterCount; rest > 0; rest /= kCharacterCount) {
    text += kCharacters.substr(rest % kCharacterCount * kCharacterBytes, kCharacterBytes);
  }
}

std::string name_of(int64_t number) {
  std::string name;
  append_name(name, number);
  return name;
}

void append_hex(std::string& text, uint64_t bits, int count) {
  for (int digit = 0; digit < count; ++digit, bits >>= 4) text += "0123456789abcdef"[bits & 15];
}

}  // namespace hiveless::generator
