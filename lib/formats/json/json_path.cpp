#include "formats/json/json_path.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "common/error.hpp"
#include "common/format.hpp"
#include "common/limits.hpp"

namespace hiveless {
namespace {

class PathListParser {
 public:
  explicit PathListParser(std::string_view list) : remaining_(list) {}

  std::vector<JsonColumn> parse_columns() {
    std::vector<JsonColumn> result;
    std::unordered_set<std::string> names;
    do {
      result.push_back(parse_column());
      if (const std::string& name = result.back().name; !names.insert(name).second) {
        throw UsageError(format_text("two paths are named {}; rename one with 'as'", quote_for_message(name)));
      }
      if (result.size() > kMaxColumns) throw UsageError(format_text("more than {} paths", kMaxColumns));
    } while (try_consume(","));
    if (!remaining_.empty()) throw_syntax_error("a comma, or 'as NAME'");
    return result;
  }

 private:
  static constexpr std::string_view kWhitespace = " \t\r\n";

  JsonColumn parse_column() {
    skip_whitespace();
    const std::string_view start = remaining_;
    JsonColumn result{.name = {}, .path = parse_path()};
    const std::string_view path_text = start.substr(0, start.size() - remaining_.size());
    result.name = path_text.substr(path_text.starts_with("$.") ? 2 : 0);
    skip_whitespace();
    if (remaining_.size() > 2 && (remaining_[0] | ' ') == 'a' && (remaining_[1] | ' ') == 's' &&
        kWhitespace.find(remaining_[2]) != std::string_view::npos) {
      remaining_.remove_prefix(2);
      skip_whitespace();
      result.name = remaining_.starts_with('`') ? parse_quoted_text() : std::string(consume_until(", \t\r\n"));
      if (result.name.empty()) throw_syntax_error("a name after 'as'");
      skip_whitespace();
    }
    return result;
  }

  std::vector<JsonStep> parse_path() {
    if (!try_consume("$")) throw_syntax_error("a path that starts with $, such as $.user.id");
    std::vector<JsonStep> steps;
    while (steps.size() <= kMaxNesting) {
      if (try_consume("[") || try_consume(".[")) {
        steps.push_back(parse_subscript());
      } else if (try_consume(".")) {
        if (remaining_.starts_with('*')) throw_syntax_error("a key (the only wildcard is [*])");
        const std::string_view key = consume_until(".[, \t\r\n");
        if (key.empty()) throw_syntax_error("a key after the dot");
        steps.push_back({.kind = JsonStep::Kind::key, .key = std::string(key)});
      } else {
        return steps;
      }
    }
    throw UsageError(format_text("a JSON path has more than {} steps", kMaxNesting));
  }

  JsonStep parse_subscript() {
    JsonStep step{.kind = JsonStep::Kind::index};
    if (try_consume("*")) {
      step.kind = JsonStep::Kind::every_element;
    } else if (remaining_.starts_with('\'') || remaining_.starts_with('"')) {
      step = {.kind = JsonStep::Kind::key, .key = parse_quoted_text()};
    } else {
      const auto [end, error] = std::from_chars(remaining_.begin(), remaining_.end(), step.index);
      if (error != std::errc()) throw_syntax_error("an index from 0, * or a quoted key");
      remaining_.remove_prefix(end - remaining_.begin());
    }
    if (!try_consume("]")) throw_syntax_error("']'");
    return step;
  }

  // Parses text enclosed in the current quote character. A doubled quote is an escaped one.
  std::string parse_quoted_text() {
    const std::string_view quote = remaining_.substr(0, 1);
    remaining_.remove_prefix(1);
    for (std::string text;; text += quote) {
      text += consume_until(quote);
      if (!try_consume(quote)) throw_syntax_error(format_text("a closing {}", quote));
      if (!try_consume(quote)) return text;
    }
  }

  bool try_consume(std::string_view text) {
    if (!remaining_.starts_with(text)) return false;
    remaining_.remove_prefix(text.size());
    return true;
  }

  std::string_view consume_until(std::string_view terminators) {
    const std::string_view prefix = remaining_.substr(0, remaining_.find_first_of(terminators));
    remaining_.remove_prefix(prefix.size());
    return prefix;
  }

  void skip_whitespace() {
    remaining_.remove_prefix(std::min(remaining_.size(), remaining_.find_first_not_of(kWhitespace)));
  }

  [[noreturn]] void throw_syntax_error(std::string_view expected) const {
    throw UsageError(format_text("bad JSON path: expected {} at {}", expected,
                                 remaining_.empty() ? "the end" : quote_for_message(remaining_)));
  }

  std::string_view remaining_;
};

}  // namespace

std::vector<JsonColumn> parse_json_columns(std::string_view list) { return PathListParser(list).parse_columns(); }

}  // namespace hiveless
