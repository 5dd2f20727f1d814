// Prints a parsed pattern with explicit code point ranges, so that no flag or class depends on the engine.
#include <algorithm>
#include <utility>

#include "common/format.hpp"
#include "functions/regex/regex_syntax.hpp"

namespace hiveless {
namespace {

constexpr std::string_view kNeverMatching = R"([^\x{0}-\x{10ffff}])";

std::string format_code_point(char32_t code) { return format_text("\\x{{{:x}}}", static_cast<uint32_t>(code)); }

std::string format_characters(const CodePointSet& set) {
  std::string text;
  for (auto [first, last] : set.get_ranges()) {
    // Surrogates do not occur in UTF-8 text, and PCRE2 rejects them as bounds.
    if (first >> 11 == 0xD800 >> 11) first = 0xE000;
    if (last >> 11 == 0xD800 >> 11) last = 0xD7FF;
    if (first <= last) text += format_code_point(first);
    if (first < last) text += "-" + format_code_point(last);
  }
  return text.empty() ? std::string(kNeverMatching) : "[" + text + "]";
}

class RegexPrinter {
 public:
  RegexPrinter(const ParsedRegex& regex, RegexDialect dialect) : regex_(regex), dialect_(dialect) {}

  std::string print(const RegexNode& node) const {
    const bool is_re2 = dialect_ == RegexDialect::re2;
    switch (node.kind) {
      case characters:
        return format_characters(node.characters);
      case sequence:
        return print_children(node, "");
      case alternation:
        return "(?:" + print_children(node, "|") + ")";
      case capture:
        return "(" + print_children(node, "") + ")";
      case repetition:
        return print_repetition(node);
      case special_group:
        return format_text("{}{})", is_re2 ? "(?:" : node.pcre2_text, print_children(node, ""));
      case look_behind:
        return print_look_behind(node);
      case assertion:
        return std::string(is_re2 ? node.re2_text : node.pcre2_text);
      case back_reference:
        if (static_cast<size_t>(node.min_count) > regex_.group_names.size()) return std::string(kNeverMatching);
        return format_text("{}\\g{{{}}})", node.pcre2_text, node.min_count);
    }
    std::unreachable();
  }

 private:
  using enum RegexNode::Kind;
  using Alternatives = std::optional<std::vector<std::string>>;

  static constexpr size_t kMaxLookBehindAlternatives = 512;
  static constexpr size_t kMaxLookBehindBytes = size_t{1} << 20;

  std::string print_children(const RegexNode& node, std::string_view separator) const {
    std::vector<std::string> texts;
    for (const RegexNode& child : node.children) texts.push_back(print(child));
    return join_strings(texts, separator);
  }

  std::string print_repetition(const RegexNode& node) const {
    const RegexNode& item = node.children[0];
    const bool is_single_item = item.kind == characters || item.kind == capture;
    return format_text("{}{{{},{}}}{}", is_single_item ? print(item) : "(?:" + print(item) + ")", node.min_count,
                       node.max_count == kUnboundedRepetition ? "" : std::to_string(node.max_count), node.pcre2_text);
  }

  static Alternatives concatenate_alternatives(const Alternatives& heads, const Alternatives& tails) {
    if (!heads || !tails || heads->size() * tails->size() > kMaxLookBehindAlternatives) return std::nullopt;
    std::vector<std::string> product;
    size_t byte_count = 0;
    for (const std::string& head : *heads) {
      for (const std::string& tail : *tails) {
        byte_count += product.emplace_back(head + tail).size();
        if (byte_count > kMaxLookBehindBytes) return std::nullopt;
      }
    }
    return product;
  }

  static bool contains_capture(const RegexNode& node) {
    return node.kind == capture || std::ranges::any_of(node.children, contains_capture);
  }

  // PCRE2 requires each top-level alternative of a look-behind to have a fixed length; Java only a bounded one.
  // Returns nothing if there are too many alternatives. `node` must not contain a capturing group.
  Alternatives expand_to_fixed_lengths(const RegexNode& node) const {
    Alternatives result = std::vector<std::string>{""};
    if (node.kind == sequence) {
      for (const RegexNode& child : node.children) {
        result = concatenate_alternatives(result, expand_to_fixed_lengths(child));
      }
    } else if (node.kind == alternation) {
      result->clear();
      for (const RegexNode& child : node.children) {
        const Alternatives alternatives = expand_to_fixed_lengths(child);
        if (!alternatives) return std::nullopt;
        result->append_range(*alternatives);
      }
    } else if (node.kind == repetition) {
      if (static_cast<size_t>(node.max_count) > kMaxLookBehindAlternatives || node.pcre2_text == "+")
        return std::nullopt;
      const Alternatives item = expand_to_fixed_lengths(node.children[0]);
      Alternatives repeated = std::exchange(result, std::vector<std::string>{});
      for (int count = 0; count <= node.max_count; ++count) {
        if (!repeated) return std::nullopt;
        if (count >= node.min_count) result->append_range(*repeated);
        repeated = concatenate_alternatives(repeated, item);
      }
    } else {
      result->front() = print(node);
    }
    return result;
  }

  std::string print_look_behind(const RegexNode& node) const {
    const RegexNode* content = node.children.data();
    if (!contains_capture(*content) || (content->kind == capture && !contains_capture(content->children[0]))) {
      if (auto alternatives = expand_to_fixed_lengths(content->kind == capture ? content->children[0] : *content)) {
        const bool is_positive = node.pcre2_text == "(?<=";
        if (content->kind != capture) return format_text("{}{})", node.pcre2_text, join_strings(*alternatives, "|"));
        // In a branch reset group, the copies of the capturing group have one number.
        for (std::string& alternative : *alternatives) alternative = format_text("(?<=({}))", alternative);
        return format_text("{}(?|{}))", is_positive ? "(?>" : "(?!", join_strings(*alternatives, "|"));
      }
    }
    return format_text("{}{})", node.pcre2_text,
                       content->kind == alternation ? print_children(*content, "|") : print(*content));
  }

  const ParsedRegex& regex_;
  RegexDialect dialect_;
};

}  // namespace

std::string translate_regex(const ParsedRegex& regex, RegexDialect dialect) {
  return RegexPrinter(regex, dialect).print(regex.root);
}

}  // namespace hiveless
