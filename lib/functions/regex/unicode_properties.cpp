// Java's named character classes. Each is defined as a PCRE2 class, whose members are enumerated on first use.
#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "common/format.hpp"
#include "common/utf8.hpp"
#include "functions/regex/backtracking_matcher.hpp"
#include "functions/regex/code_point_set.hpp"
#include "types/text.hpp"

namespace hiveless {
namespace {

struct NamedClass {
  std::string_view name;
  std::string_view members;  // the inside of a PCRE2 character class
  bool is_one_case = false;  // under (?i), it stands for the letters of all cases
};

// The members are pairs of bytes, each an inclusive range.
constexpr auto kAsciiClasses = std::to_array<NamedClass>({
    {"ASCII", std::string_view("\0\x7F", 2)},
    {"Alnum", "09AZaz"},
    {"Alpha", "AZaz"},
    {"Blank", "\t\t  "},
    {"Cntrl", std::string_view("\0\x1F\x7F\x7F", 4)},
    {"Digit", "09"},
    {"Graph", "!~"},
    {"Lower", "az", true},
    {"Print", " ~"},
    {"Punct", "!/:@[`{~"},
    {"Space", "\t\r  "},
    {"Upper", "AZ", true},
    {"XDigit", "09AFaf"},
    {"L1", std::string_view("\0\xFF", 2)},
    {"javaISOControl", std::string_view("\0\x1F\x7F\x9F", 4)},
});

constexpr std::string_view kCasedLetters = R"(\p{Lowercase}\p{Uppercase}\p{Lt})";
constexpr std::string_view kUnicodeWord = R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\x{200C}\x{200D})";
constexpr std::string_view kUnicodeSpace = R"(\p{Z}\t-\r\x{85})";
constexpr std::string_view kUnicodeHexDigit = R"(\p{Nd}\p{Hex_Digit})";

// What `\p{IsName}` means, and `\p{Name}` under (?U).
constexpr auto kUnicodePosixClasses = std::to_array<NamedClass>({
    {"alpha", R"(\p{Alphabetic})"},
    {"lower", R"(\p{Lowercase})", true},
    {"upper", R"(\p{Uppercase})", true},
    {"space", kUnicodeSpace},
    {"punct", R"(\p{P})"},
    {"xdigit", kUnicodeHexDigit},
    {"alnum", R"(\p{Alphabetic}\p{Nd})"},
    {"cntrl", R"(\p{Cc})"},
    {"digit", R"(\p{Nd})"},
    {"blank", R"(\p{Zs}\t)"},
    {"graph", R"(^\p{Z}\p{Cc}\p{Cn})"},
    {"print", R"(^\p{Zl}\p{Zp}\p{Cc}\p{Cn})"},
});

constexpr auto kBinaryProperties = std::to_array<NamedClass>({
    {"alphabetic", R"(\p{Alphabetic})"},
    {"assigned", R"(\P{Cn})"},
    {"control", R"(\p{Cc})"},
    {"emoji", R"(\p{Emoji})"},
    {"emojipresentation", R"(\p{EPres})"},
    {"emojimodifier", R"(\p{EMod})"},
    {"emojimodifierbase", R"(\p{EBase})"},
    {"emojicomponent", R"(\p{EComp})"},
    {"extendedpictographic", R"(\p{ExtPict})"},
    {"hexdigit", kUnicodeHexDigit},
    {"ideographic", R"(\p{Ideographic})"},
    {"joincontrol", R"(\x{200C}\x{200D})"},
    {"letter", R"(\p{L})"},
    {"lowercase", R"(\p{Lowercase})", true},
    {"uppercase", R"(\p{Uppercase})", true},
    {"titlecase", R"(\p{Lt})", true},
    {"punctuation", R"(\p{P})"},
    {"whitespace", kUnicodeSpace},
    {"word", kUnicodeWord},
});

constexpr auto kJavaClasses = std::to_array<NamedClass>({
    {"LC", R"(\p{L&})"},
    {"LD", R"(\p{L}\p{Nd})"},
    {"all", R"(\p{Any})"},
    {"javaLowerCase", R"(\p{Lowercase})", true},
    {"javaUpperCase", R"(\p{Uppercase})", true},
    {"javaTitleCase", R"(\p{Lt})", true},
    {"javaAlphabetic", R"(\p{Alphabetic})"},
    {"javaIdeographic", R"(\p{Ideographic})"},
    {"javaDigit", R"(\p{Nd})"},
    {"javaDefined", R"(\P{Cn})"},
    {"javaLetter", R"(\p{L})"},
    {"javaLetterOrDigit", R"(\p{L}\p{Nd})"},
    {"javaSpaceChar", R"(\p{Z})"},
    {"javaJavaIdentifierStart", R"(\p{L}\p{Nl}\p{Sc}\p{Pc})"},
    {"javaJavaIdentifierPart", R"(\p{L}\p{Nl}\p{Sc}\p{Pc}\p{Nd}\p{Mc}\p{Mn}\p{Cf}\0-\x08\x0E-\x1B\x7F-\x9F)"},
    {"javaWhitespace", R"(\t-\r\x1C- \x{1680}\x{2000}-\x{2006}\x{2008}-\x{200A}\x{2028}\x{2029}\x{205F}\x{3000})"},
});

struct UnicodeBlock {
  std::string_view name;
  CodePointRange range;
};

// The blocks that data-cleaning patterns use. Any other is rejected as an unknown property.
constexpr auto kUnicodeBlocks = std::to_array<UnicodeBlock>({
    {"basiclatin", {0x0, 0x7F}},
    {"latin1supplement", {0x80, 0xFF}},
    {"latinextendeda", {0x100, 0x17F}},
    {"latinextendedb", {0x180, 0x24F}},
    {"combiningdiacriticalmarks", {0x300, 0x36F}},
    {"greek", {0x370, 0x3FF}},
    {"cyrillic", {0x400, 0x4FF}},
    {"hebrew", {0x590, 0x5FF}},
    {"arabic", {0x600, 0x6FF}},
    {"devanagari", {0x900, 0x97F}},
    {"thai", {0xE00, 0xE7F}},
    {"generalpunctuation", {0x2000, 0x206F}},
    {"currencysymbols", {0x20A0, 0x20CF}},
    {"miscellaneoussymbols", {0x2600, 0x26FF}},
    {"dingbats", {0x2700, 0x27BF}},
    {"cjksymbolsandpunctuation", {0x3000, 0x303F}},
    {"hiragana", {0x3040, 0x309F}},
    {"katakana", {0x30A0, 0x30FF}},
    {"cjkunifiedideographsextensiona", {0x3400, 0x4DBF}},
    {"cjkunifiedideographs", {0x4E00, 0x9FFF}},
    {"hangulsyllables", {0xAC00, 0xD7AF}},
    {"privateusearea", {0xE000, 0xF8FF}},
    {"cjkcompatibilityideographs", {0xF900, 0xFAFF}},
    {"halfwidthandfullwidthforms", {0xFF00, 0xFFEF}},
    {"miscellaneoussymbolsandpictographs", {0x1F300, 0x1F5FF}},
    {"emoticons", {0x1F600, 0x1F64F}},
    {"cjkunifiedideographsextensionb", {0x20000, 0x2A6DF}},
});

// Code points that are tested one by one, and runs whose properties are uniform and are tested by their first member.
constexpr auto kEnumeratedRanges = std::to_array<CodePointRange>({{0, 0xD7FF}, {0xE000, 0x323FF}, {0xE0000, 0xE01FF}});
constexpr auto kUniformRanges = std::to_array<CodePointRange>({{0x32400, 0xDFFFF},
                                                               {0xE0200, 0xEFFFF},
                                                               {0xF0000, 0xFFFFD},
                                                               {0xFFFFE, 0xFFFFF},
                                                               {0x100000, 0x10FFFD},
                                                               {0x10FFFE, 0x10FFFF}});

std::optional<CodePointSet> enumerate_members(std::string_view members) {
  BacktrackingMatcher matcher(format_text("[{}]++", members));
  if (!matcher.get_error().empty()) return std::nullopt;
  std::vector<CodePointRange> ranges;
  std::string text;
  std::string_view run;
  const auto find_run = [&](size_t from) {
    return matcher.find(text, from, {&run, 1}) == BacktrackingMatcher::Result::match;
  };
  for (const CodePointRange range : kEnumeratedRanges) {
    text.clear();
    for (char32_t code = range.first; code <= range.last; ++code) append_character(text, code);
    for (size_t end = 0; find_run(end);) {
      end = run.data() + run.size() - text.data();
      const char32_t last =
          end == text.size() ? range.last : decode_character(std::string_view(text).substr(end)).code - 1;
      ranges.push_back({static_cast<char32_t>(decode_character(run).code), last});
    }
  }
  for (const CodePointRange range : kUniformRanges) {
    text.clear();
    append_character(text, range.first);
    if (find_run(0)) ranges.push_back(range);
  }
  return CodePointSet(std::move(ranges));
}

std::optional<CodePointSet> find_members(std::string_view members) {
  static std::mutex mutex;
  static std::map<std::string, CodePointSet, std::less<>> cache;
  const std::scoped_lock lock(mutex);
  if (const auto cached = cache.find(members); cached != cache.end()) return cached->second;
  auto set = enumerate_members(members);
  if (set) cache.emplace(members, *set);
  return set;
}

CodePointSet make_byte_ranges(std::string_view pairs) {
  std::vector<CodePointRange> ranges;
  for (size_t i = 0; i < pairs.size(); i += 2) {
    ranges.push_back({static_cast<unsigned char>(pairs[i]), static_cast<unsigned char>(pairs[i + 1])});
  }
  return CodePointSet(std::move(ranges));
}

// Lower-cases a property name and removes everything but its letters and digits.
std::string normalize_property_name(std::string_view name) {
  std::string normalized = to_lower_case(name);
  std::erase_if(normalized, [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); });
  return normalized;
}

std::optional<CodePointSet> find_named_class(std::span<const NamedClass> classes, std::string_view name,
                                             CharacterClassFlags flags) {
  const auto entry = std::ranges::find(classes, name, &NamedClass::name);
  if (entry == classes.end()) return std::nullopt;
  return find_members(entry->is_one_case && flags.ignores_case ? kCasedLetters : entry->members);
}

// General categories, ASCII POSIX classes and the `java...` classes. Their names are case-sensitive.
std::optional<CodePointSet> find_category(std::string_view name, CharacterClassFlags flags) {
  if (const auto entry = std::ranges::find(kAsciiClasses, name, &NamedClass::name); entry != kAsciiClasses.end()) {
    return make_byte_ranges(entry->is_one_case && flags.ignores_case ? "AZaz" : entry->members);
  }
  if (auto set = find_named_class(kJavaClasses, name, flags)) return set;
  const bool is_category = !name.empty() && std::string_view("CLMNPSZ").contains(name[0]) &&
                           (name.size() == 1 || (name.size() == 2 && name[1] >= 'a' && name[1] <= 'z'));
  if (!is_category) return std::nullopt;
  const bool is_one_case = name == "Lu" || name == "Ll" || name == "Lt";
  return find_members(format_text("\\p{{{}}}", is_one_case && flags.ignores_case ? "L&" : name));
}

std::optional<CodePointSet> find_script(std::string_view name) {
  return find_members(format_text("\\p{{sc:{}}}", normalize_property_name(name)));
}

std::optional<CodePointSet> find_block(std::string_view name) {
  const auto block = std::ranges::find(kUnicodeBlocks, normalize_property_name(name), &UnicodeBlock::name);
  if (block == kUnicodeBlocks.end()) return std::nullopt;
  return CodePointSet(block->range.first, block->range.last);
}

}  // namespace

std::optional<CodePointSet> find_predefined_class(char32_t letter, CharacterClassFlags flags) {
  if (letter >= 'A' && letter <= 'Z') {
    const auto set = find_predefined_class(letter | 0x20, flags);
    return set ? std::optional(~*set) : std::nullopt;
  }
  switch (letter) {
    case 'd':
      return flags.has_unicode_classes ? find_members(R"(\p{Nd})") : make_byte_ranges("09");
    case 's':
      return flags.has_unicode_classes ? find_members(kUnicodeSpace) : make_byte_ranges("\t\r  ");
    case 'w':
      return flags.has_unicode_classes ? find_members(kUnicodeWord) : make_byte_ranges("09AZ__az");
    case 'h':
      return make_byte_ranges("\t\t  \xA0\xA0") | CodePointSet({{0x1680, 0x1680},
                                                                {0x180E, 0x180E},
                                                                {0x2000, 0x200A},
                                                                {0x202F, 0x202F},
                                                                {0x205F, 0x205F},
                                                                {0x3000, 0x3000}});
    case 'v':
      return make_byte_ranges("\n\r\x85\x85") | CodePointSet(0x2028, 0x2029);
    default:
      return std::nullopt;
  }
}

std::optional<CodePointSet> find_property(std::string_view name, CharacterClassFlags flags) {
  if (const size_t equals = name.find('='); equals != std::string_view::npos) {
    const std::string key = normalize_property_name(name.substr(0, equals));
    const std::string_view value = name.substr(equals + 1);
    if (key == "sc" || key == "script") return find_script(value);
    if (key == "blk" || key == "block") return find_block(value);
    return key == "gc" || key == "generalcategory" ? find_category(value, flags) : std::nullopt;
  }
  if (name.starts_with("In")) return find_block(name.substr(2));
  const bool has_prefix = name.starts_with("Is");
  if (has_prefix) name.remove_prefix(2);
  const std::string normalized = normalize_property_name(name);
  std::optional<CodePointSet> set;
  if (has_prefix) set = find_named_class(kBinaryProperties, normalized, flags);
  if (!set && (has_prefix || flags.has_unicode_classes))
    set = find_named_class(kUnicodePosixClasses, normalized, flags);
  if (!set) set = find_category(name, flags);
  return set ? set : find_script(name);
}

}  // namespace hiveless
