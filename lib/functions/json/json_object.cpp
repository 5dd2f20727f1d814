// get_json_object, which gives NULL for invalid JSON and for a path that finds nothing.
#include "functions/json/json_object.hpp"

#include <charconv>

#include "functions/json/json_indexer.hpp"
#include "functions/kernel/kernel.hpp"
#include "functions/kernel/pattern_argument.hpp"
#include "types/java_double.hpp"
#include "types/json_syntax.hpp"
#include "types/json_text.hpp"
#include "types/number_text.hpp"

namespace hiveless {
namespace {

constexpr size_t kWildcardSubscript = SIZE_MAX;

// One part of a path between dots, such as `items[0][*]`.
struct JsonPathStep {
  std::string_view key;  // padded; empty in a step that only subscripts the root
  std::vector<size_t> subscripts{};
};

struct CompiledJsonPath {
  bool is_valid = false;
  char root = 0;  // the opening bracket that the document must have, or 0 for either
  std::vector<JsonPathStep> steps{};
};

// Returns false unless `text` is like `[1][*]`.
bool parse_subscripts(std::string_view text, std::vector<size_t>& subscripts) {
  while (!text.empty()) {
    const size_t size = text.find(']');
    if (text[0] != '[' || size == std::string_view::npos) return false;
    const std::string_view subscript = text.substr(1, size - 1);
    size_t index = kWildcardSubscript;
    const auto [end, error] = std::from_chars(subscript.begin(), subscript.end(), index);
    if (subscript != "*" && (error != std::errc() || end != subscript.end() || index == kWildcardSubscript))
      return false;
    subscripts.push_back(index);
    text.remove_prefix(size + 1);
  }
  return true;
}

// The result refers to the padded `text`.
CompiledJsonPath compile_json_path(std::string_view text) {
  if (text == "$") return {true};
  if (!text.starts_with("$.") && !text.starts_with("$[")) return {};
  text.remove_prefix(text.starts_with("$.[") ? 2 : 1);
  CompiledJsonPath path{true, text[0] == '[' ? '[' : '{'};
  while (!text.empty()) {
    const std::string_view step = text.substr(0, text.find('.', 1));
    text.remove_prefix(step.size());
    const size_t bracket = std::min(step.find('['), step.size());
    if (bracket == 1) return {};
    path.steps.push_back({bracket == 0 ? kEmptyText : step.substr(1, bracket - 1)});
    if (!parse_subscripts(step.substr(bracket), path.steps.back().subscripts)) return {};
  }
  return path;
}

// Like unescape_json(), but a backslash that starts no standard escape is dropped.
std::string_view decode_json_string(std::string_view body, Arena& arena) {
  if (!has_json_escape(body)) return body;
  char* start = arena.allocate_for_copies(body.size());
  char* end = start;
  while (!body.empty()) {
    const size_t plain_size = find_or_end(body, '\\');
    const size_t escape_size = plain_size == body.size() ? 0 : read_json_escape(body.substr(plain_size)).size;
    end = copy_padded(end, body.substr(0, plain_size + escape_size));
    body.remove_prefix(std::min(plain_size + std::max<size_t>(escape_size, 1), body.size()));
  }
  return unescape_json({start, end}, arena);
}

// Follows a path through one indexed document at a time. A value is identified by the index of its entry.
class JsonPathEvaluator {
 public:
  explicit JsonPathEvaluator(KernelContext& call) : arena_(call.arena()), out_(call) {}

  std::string_view evaluate(std::string_view text, std::span<const JsonEntry> entries, const CompiledJsonPath& path,
                            size_t i) {
    text_ = text;
    entries_ = entries;
    if (!path.is_valid || (path.root != 0 && path.root != get_first_byte(0))) return kNullText;
    // Leading steps that select one member or element need no list of values.
    std::span<const JsonPathStep> steps = path.steps;
    uint32_t value = 0;
    for (; !steps.empty(); steps = steps.subspan(1)) {
      const auto& [key, subscripts] = steps[0];
      if (std::ranges::contains(subscripts, kWildcardSubscript) || (!key.empty() && get_first_byte(value) != '{'))
        break;
      if (!key.empty()) value = find_member(value, key);
      if (!key.empty() && value == 0) return kNullText;
      for (const size_t subscript : subscripts) {
        values_.clear();
        append_elements(value, subscript);
        if (values_.empty()) return kNullText;
        value = values_[0];
      }
    }
    return steps.empty() ? format_value(value, i) : evaluate_steps(value, steps, i);
  }

 private:
  char get_first_byte(uint32_t value) const { return text_[entries_[value].value_offset]; }

  // Returns the index after those of `value` and its descendants.
  uint32_t find_subtree_end(uint32_t value) const {
    auto end = static_cast<uint32_t>(value == 0 ? entries_.size() : value + 1);
    while (end < entries_.size() && entries_[end].parent >= value) ++end;
    return end;
  }

  // Returns 0 if `object` has no such member. Of equal keys the last counts.
  uint32_t find_member(uint32_t object, std::string_view key) const {
    for (uint32_t index = find_subtree_end(object) - 1; index > object; --index) {
      const JsonEntry& entry = entries_[index];
      const bool is_escaped = entry.key_size >= JsonEntry::kEscapedKeyFlag;
      if ((entry.key_size != key.size() && !is_escaped) || entry.parent != object) continue;
      const std::string_view name(text_.data() + entry.key_offset, entry.key_size & ~JsonEntry::kEscapedKeyFlag);
      if (equal_padded(key, is_escaped ? decode_json_string(name, arena_) : name)) return index;
    }
    return 0;
  }

  // Appends the element of `array` at `subscript`, or all elements, to values_.
  void append_elements(uint32_t array, size_t subscript) {
    if (get_first_byte(array) != '[') return;
    size_t element_count = 0;
    for (uint32_t index = array + 1; index < entries_.size() && entries_[index].parent >= array; ++index) {
      if (entries_[index].parent != array) continue;
      if (subscript == kWildcardSubscript || subscript == element_count) values_.push_back(index);
      if (element_count++ == subscript) return;
    }
  }

  // Empties values_ and returns its former contents.
  std::span<const uint32_t> take_values() {
    previous_values_.swap(values_);
    values_.clear();
    return previous_values_;
  }

  // In an array, collects the member of each object, and flattens the members that are arrays.
  void select_members(std::string_view key) {
    if (!is_list_ && get_first_byte(values_[0]) == '[') {
      append_elements(take_values()[0], kWildcardSubscript);
      is_list_ = true;
    }
    for (const uint32_t value : take_values()) {
      const uint32_t member = get_first_byte(value) == '{' ? find_member(value, key) : 0;
      if (member == 0 || get_first_byte(member) == 'n') continue;
      if (is_list_ && get_first_byte(member) == '[') {
        append_elements(member, kWildcardSubscript);
      } else {
        values_.push_back(member);
      }
    }
  }

  void select_elements(std::span<const size_t> subscripts) {
    for (const size_t subscript : subscripts) {
      if (!std::exchange(is_list_, false)) {
        for (const uint32_t value : take_values()) append_elements(value, subscript);
      } else if (subscript != kWildcardSubscript) {
        if (const auto elements = take_values(); subscript < elements.size()) values_.push_back(elements[subscript]);
      }
    }
    is_list_ = values_.size() > 1;
  }

  [[gnu::noinline]] std::string_view evaluate_steps(uint32_t start, std::span<const JsonPathStep> steps, size_t i) {
    values_.assign(1, start);
    is_list_ = false;
    for (const JsonPathStep& step : steps) {
      if (!step.key.empty()) select_members(step.key);
      if (!step.subscripts.empty()) select_elements(step.subscripts);
      if (values_.empty()) return kNullText;
    }
    if (!is_list_) return format_value(values_[0], i);
    for (size_t index = 0; index < values_.size(); ++index) {
      out_.append_unpadded(index == 0 ? "[" : ",");
      print_value(values_[index]);
    }
    out_.append_unpadded("]");
    return out_.finish(i);
  }

  std::string_view format_value(uint32_t value, size_t i) {
    const char first = get_first_byte(value);
    if (first == 'n') return kNullText;
    if (first == '"') return decode_string_token(get_json_scalar(text_.substr(entries_[value].value_offset)));
    print_value(value);
    return out_.finish(i);
  }

  std::string_view decode_string_token(std::string_view token) const {
    return decode_json_string({token.data() + 1, token.size() - 2}, arena_);
  }

  // Prints the value without whitespace, and with the escapes and numbers that Hive's serializer writes.
  [[gnu::noinline]] void print_value(uint32_t value) {
    std::string_view rest = text_.substr(entries_[value].value_offset);
    int depth = 0;
    do {
      const char first = rest[0];
      const int depth_change = (first | 0x20) == '{' ? 1 : (first | 0x20) == '}' ? -1 : 0;
      const bool is_scalar = depth_change == 0 && first > ' ' && first != ',' && first != ':';
      const std::string_view token = is_scalar ? get_json_scalar(rest) : rest.substr(0, 1);
      if (is_scalar) {
        print_scalar(token);
      } else if (first > ' ') {
        out_.append(token);
      }
      depth += depth_change;
      rest.remove_prefix(token.size());
    } while (depth > 0);
  }

  void print_scalar(std::string_view token) {
    if (token[0] == '"') {
      const std::string_view text = decode_string_token(token);
      if (out_.reserve(json_string_size(text))) out_.set_end(print_json_string(out_.end(), text));
      return;
    }
    const bool is_double = token[0] <= '9' && std::ranges::any_of(token, [](char c) { return c == '.' || c > '9'; });
    const std::optional<double> number = is_double ? parse_double(token) : std::nullopt;
    if (!number) return out_.append(token == "-0" ? token.substr(1) : token);
    if (out_.reserve(kNumberCapacity)) out_.set_end(print_java_double(out_.end(), *number));
  }

  Arena& arena_;
  TextBuilder out_;
  std::string_view text_;
  std::span<const JsonEntry> entries_;
  std::vector<uint32_t> values_;  // the values that the path has reached
  std::vector<uint32_t> previous_values_;
  bool is_list_ = false;  // whether values_ are the elements of a new array, rather than one value
};

// Each result holds the bytes of a document's entries, or is NULL for an invalid document.
Vector compute_json_entries(KernelContext& call) {
  const Vector documents = call.operand(0);
  JsonIndexer indexer;
  return map_text(call, {&documents, 1}, [&](size_t i) {
    const std::span<const JsonEntry> entries = indexer.build_index(documents.text[i]);
    if (entries.empty()) return kNullText;
    return call.arena().copy({reinterpret_cast<const char*>(entries.data()), entries.size_bytes()});
  });
}

}  // namespace

const Node& build_get_json_object(Arguments& call) {
  const PatternArgument<CompiledJsonPath> path_argument(call[1], compile_json_path);
  call.nodes.push_back(&call.expressions.add("json entries", kStringType, {&call[0]}, compute_json_entries));
  return call.make_node(kStringType, [path_argument](KernelContext& extract) {
    const Vector indexes = extract.operand(2);
    const Vector documents = extract.operand(0);
    auto paths = path_argument.make_reader(extract);
    JsonPathEvaluator evaluator(extract);
    return map_text(extract, {&indexes, 1}, [&](size_t i) {
      const CompiledJsonPath* path = paths.get_pattern(i);
      if (path == nullptr) return kNullText;
      const std::string_view bytes = indexes.text[i];
      const std::span entries(reinterpret_cast<const JsonEntry*>(bytes.data()), bytes.size() / sizeof(JsonEntry));
      return evaluator.evaluate(documents.text[i], entries, *path, i);
    });
  });
}

}  // namespace hiveless
