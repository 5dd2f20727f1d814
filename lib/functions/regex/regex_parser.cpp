// The structure of a java.util.regex pattern: alternatives, groups, quantifiers and assertions.
#include <algorithm>

#include "common/error.hpp"
#include "common/format.hpp"
#include "functions/regex/regex_scanner.hpp"
#include "functions/regex/regex_syntax.hpp"
#include "types/digits.hpp"

namespace hiveless {
namespace {

// Java's assertions in PCRE2 syntax. `\r\n` is one line terminator, so nothing matches inside it.
constexpr std::string_view kFinalLineEnd = R"((?=(?:\r\n|(?<!\r)\n|[\r\x{85}\x{2028}\x{2029}])?\z))";
constexpr std::string_view kLineEnd = R"((?=(?<!\r)\n|[\r\x{85}\x{2028}\x{2029}]|\z))";
constexpr std::string_view kLineStart = R"((?!\z)(?<![^\n\r\x{85}\x{2028}\x{2029}])(?!(?<=\r)\n))";
// A non-spacing mark after a letter or digit is a word character.
constexpr std::string_view kWordBoundary =
    R"((?(?<=\w|[\pL\p{Nd}]\p{Mn}|[\pL\p{Nd}]\p{Mn}{2})(?!\w|(?<!_)\p{Mn})|(?=\w|(?<=[\pL\p{Nd}])\p{Mn})))";
constexpr std::string_view kUnicodeWordBoundary =
    R"((?(?<=[\p{Alpha}\pM\p{Nd}\p{Pc}\p{JoinC}])(?![\p{Alpha}\pM\p{Nd}\p{Pc}\p{JoinC}]))"
    R"(|(?=[\p{Alpha}\pM\p{Nd}\p{Pc}\p{JoinC}])))";

bool can_match_empty(const RegexNode& node) {
  using enum RegexNode::Kind;
  if (node.kind == characters) return false;
  if (node.kind == alternation) return std::ranges::any_of(node.children, can_match_empty);
  return (node.kind == repetition && node.min_count == 0) || std::ranges::all_of(node.children, can_match_empty);
}

RegexNode make_parent_node(RegexNode::Kind kind, RegexNode child, std::string_view pcre2_text = {}) {
  RegexNode parent{.kind = kind, .pcre2_text = pcre2_text};
  parent.children.push_back(std::move(child));
  return parent;
}

RegexNode make_characters_node(CodePointSet set) { return {RegexNode::Kind::characters, std::move(set)}; }

class JavaRegexParser {
 public:
  explicit JavaRegexParser(std::string_view pattern) : scanner_(pattern) {}

  ParsedRegex parse() && {
    result_.root = parse_alternation(0);
    if (scanner_.peek() != RegexScanner::kEnd) throw UsageError("unmatched )");
    return std::move(result_);
  }

 private:
  using enum RegexNode::Kind;

  RegexNode parse_alternation(int depth) {
    if (depth > RegexScanner::kMaxDepth) {
      throw UsageError(format_text("groups are nested more than {} deep", RegexScanner::kMaxDepth));
    }
    RegexNode node = make_parent_node(alternation, parse_sequence(depth));
    while (scanner_.consume('|')) node.children.push_back(parse_sequence(depth));
    return std::move(node.children.size() == 1 ? node.children[0] : node);
  }

  RegexNode parse_sequence(int depth) {
    RegexNode node;
    while (scanner_.peek() != RegexScanner::kEnd && scanner_.peek() != '|' && scanner_.peek() != ')') {
      auto item = scanner_.consume('(') ? parse_group(depth + 1) : parse_atom();
      if (item) node.children.push_back(parse_quantifier(std::move(*item)));
    }
    return std::move(node.children.size() == 1 ? node.children[0] : node);
  }

  // Returns nothing for a group that only sets flags; those then apply up to the end of the enclosing group.
  std::optional<RegexNode> parse_group(int depth) {
    const RegexFlags outer_flags = scanner_.flags;
    RegexNode node;
    if (!scanner_.consume('?')) {
      node = open_capture({});
    } else if (scanner_.consume('<') || (scanner_.consume('P') && scanner_.consume('<'))) {
      const bool is_look_behind = scanner_.peek() == '=' || scanner_.peek() == '!';
      node = is_look_behind ? RegexNode{.kind = look_behind, .pcre2_text = scanner_.read() == '=' ? "(?<=" : "(?<!"}
                            : open_capture(read_new_group_name());
    } else if (const char32_t type = scanner_.peek(); type == '=' || type == '!' || type == '>') {
      scanner_.advance(1);
      node = {.kind = special_group, .pcre2_text = type == '=' ? "(?=" : type == '!' ? "(?!" : "(?>"};
    } else if (parse_flags() == ')') {
      return std::nullopt;
    }
    if (!node.pcre2_text.empty()) result_.features.needs_backtracking = true;
    node.children.push_back(parse_alternation(depth));
    if (!scanner_.consume(')')) throw UsageError("missing )");
    scanner_.flags = outer_flags;
    return node;
  }

  RegexNode open_capture(std::string name) {
    result_.group_names.push_back(std::move(name));
    return {capture};
  }

  std::string read_new_group_name() {
    std::string name = scanner_.read_name('>');
    if (name.empty() || is_digit(name[0]) || std::ranges::contains(result_.group_names, name)) {
      throw UsageError(format_text("invalid or repeated group name {}", quote_for_message(name)));
    }
    return name;
  }

  // Returns the `:` or `)` that ends the flags.
  char32_t parse_flags() {
    RegexFlags& flags = scanner_.flags;
    for (bool value = true;;) {
      // clang-format off
      switch (const char32_t letter = scanner_.read()) {
        case ':': case ')': return letter;
        case '-': value = false; break;
        case 'i': flags.ignores_case = value; break;
        case 'u': flags.has_unicode_case = value; break;
        case 'U': flags.has_unicode_classes = flags.has_unicode_case = value; break;
        case 'm': flags.is_multiline = value; break;
        case 's': flags.dot_matches_all = value; break;
        case 'd': flags.has_unix_lines = value; break;
        case 'x': flags.has_comments = value; break;
        default: throw UsageError("unsupported inline flag");
      }
      // clang-format on
    }
  }

  bool is_at_counted_quantifier() {
    return scanner_.peek() == '{' && scanner_.peek_raw(1) >= '0' && scanner_.peek_raw(1) <= '9';
  }

  std::optional<RegexNode> parse_atom() {
    const RegexFlags& flags = scanner_.flags;
    const char32_t code = scanner_.peek();
    if (code == '*' || code == '+' || code == '?') {
      throw UsageError(format_text("{} has nothing to repeat", static_cast<char>(code)));
    }
    if (is_at_counted_quantifier()) return RegexNode{};  // Java repeats the empty string
    if (scanner_.consume('^')) return flags.is_multiline ? make_line_start() : make_assertion(R"(\A)", R"(\A)");
    if (scanner_.consume('$')) return make_line_end(flags.is_multiline);
    if (scanner_.consume('.')) {
      if (flags.dot_matches_all) return make_characters_node({0, kMaxCodePoint});
      if (flags.has_unix_lines) return make_characters_node(~CodePointSet('\n', '\n'));
      return make_characters_node(~CodePointSet({{'\n', '\n'}, {'\r', '\r'}, {0x85, 0x85}, {0x2028, 0x2029}}));
    }
    const char32_t letter = scanner_.peek_raw(1);
    if (code == '\\' && std::u32string_view(U"123456789kAzZGbBRX").contains(letter)) {
      scanner_.advance(2);
      return parse_escape(letter);
    }
    return make_characters_node(scanner_.read_characters());
  }

  // Parses an escape that is not a character class.
  RegexNode parse_escape(char32_t letter) {
    if (letter == 'A') return make_assertion(R"(\A)", R"(\A)");
    if (letter == 'z') return make_assertion(R"(\z)", R"(\z)");
    if (letter == 'Z') return make_line_end(false);
    if (letter == 'G') return make_assertion("(?C)");
    if (letter == 'X') return make_assertion(R"(\X)");
    if (letter == 'b' || letter == 'B') return make_word_boundary(letter == 'B');
    if (letter != 'R') return parse_back_reference(letter);
    RegexNode crlf;
    crlf.children = {make_characters_node({'\r', '\r'}), make_characters_node({'\n', '\n'})};
    return {.kind = alternation, .children = {crlf, make_characters_node(*find_predefined_class('v', {}))}};
  }

  RegexNode parse_back_reference(char32_t first) {
    const std::vector<std::string>& names = result_.group_names;
    size_t group = first - '0';
    if (first == 'k') {
      const std::string name = scanner_.consume('<') ? scanner_.read_name('>') : "";
      group = std::ranges::find(names, name) - names.begin() + 1;
      if (name.empty() || group > names.size()) throw UsageError(format_text("no group {}", quote_for_message(name)));
    }
    // A further digit belongs to the number only if that group exists.
    while (first != 'k' && scanner_.peek() - '0' < 10 && group * 10 + (scanner_.peek() - '0') <= names.size()) {
      group = group * 10 + (scanner_.read() - '0');
    }
    result_.features.needs_backtracking = true;
    return {.kind = back_reference,
            .min_count = static_cast<int>(group),
            .pcre2_text = scanner_.flags.ignores_case ? "(?i:" : "(?:"};
  }

  RegexNode make_assertion(std::string_view pcre2_text, std::string_view re2_text = {}) {
    if (re2_text.empty()) result_.features.needs_backtracking = true;
    return {.kind = assertion, .pcre2_text = pcre2_text, .re2_text = re2_text};
  }

  RegexNode make_line_start() {
    result_.features.has_line_anchor = true;
    return make_assertion(scanner_.flags.has_unix_lines ? R"((?!\z)(?<![^\n]))" : kLineStart, R"(\A)");
  }

  RegexNode make_line_end(bool is_multiline) {
    (is_multiline ? result_.features.has_line_anchor : result_.features.has_end_anchor) = true;
    if (scanner_.flags.has_unix_lines) return make_assertion(is_multiline ? R"((?![^\n]))" : R"((?=\n?\z))", R"(\z)");
    return make_assertion(is_multiline ? kLineEnd : kFinalLineEnd, R"(\z)");
  }

  RegexNode make_word_boundary(bool is_negated) {
    if (scanner_.peek() == '{' && scanner_.peek_raw(1) == 'g') throw UsageError(R"(\b{g} is not supported)");
    result_.features.has_word_boundary = true;
    RegexNode node = make_assertion(scanner_.flags.has_unicode_classes ? kUnicodeWordBoundary : kWordBoundary,
                                    is_negated ? R"(\B)" : R"(\b)");
    // In RE2 syntax a special group is just its content.
    return is_negated ? make_parent_node(special_group, std::move(node), "(?!") : node;
  }

  int read_count() {
    int64_t count = 0;
    while (scanner_.peek() - '0' < 10) {
      count = count * 10 + (scanner_.read() - '0');
      if (count >= kUnboundedRepetition) throw UsageError("invalid repetition count");
    }
    return static_cast<int>(count);
  }

  RegexNode parse_quantifier(RegexNode item) {
    const char32_t symbol = scanner_.peek();
    if (symbol != '?' && symbol != '*' && symbol != '+' && !is_at_counted_quantifier()) return item;
    scanner_.advance(1);
    RegexNode node = make_parent_node(repetition, std::move(item));
    node.min_count = symbol == '+' ? 1 : 0;
    node.max_count = symbol == '?' ? 1 : kUnboundedRepetition;
    if (symbol == '{') {
      node.min_count = node.max_count = read_count();
      if (scanner_.consume(',')) node.max_count = scanner_.peek() == '}' ? kUnboundedRepetition : read_count();
      if (!scanner_.consume('}') || node.max_count < node.min_count) throw UsageError("invalid repetition count");
    }
    node.pcre2_text = scanner_.consume('?') ? "?" : scanner_.consume('+') ? "+" : "";
    if (node.pcre2_text == "+") result_.features.needs_backtracking = true;
    if (node.max_count > 1 && can_match_empty(node.children[0])) result_.features.has_empty_loop = true;
    return node;
  }

  RegexScanner scanner_;
  ParsedRegex result_;
};

}  // namespace

ParsedRegex parse_java_regex(std::string_view pattern) { return JavaRegexParser(pattern).parse(); }

}  // namespace hiveless
