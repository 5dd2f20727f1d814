#include "formats/json/json_cells.hpp"

#include <algorithm>

#include "vector/vector.hpp"

namespace hiveless {
namespace {

const JsonStep kEveryElement{.kind = JsonStep::Kind::every_element};

}  // namespace

std::string_view JsonCells::evaluate_path(JsonToken value, std::span<const JsonStep> path) {
  if (index_.get_first_byte(value) == '[' && index_.get_first_byte(value + 1) == ']') return kNullText;
  matches_.assign(1, value);
  is_list_ = false;
  const auto is_key = [](const JsonStep& step) { return step.kind == JsonStep::Kind::key; };
  while (!path.empty()) {
    const size_t indexes = std::find_if(path.begin(), path.end(), is_key) - path.begin();
    if (indexes == 0) {
      apply_key_step(path[0].key);
    } else {
      apply_subscript_steps(path.first(indexes));
    }
    if (matches_.empty()) return kNullText;
    path = path.subspan(std::max<size_t>(indexes, 1));
  }
  return is_list_ ? print_compact(matches_, true) : extract_cell(matches_[0], {});
}

std::string_view JsonCells::extract_non_string(JsonToken value) {
  const char first_byte = index_.get_first_byte(value);
  if (first_byte == 'n') return kNullText;
  if (first_byte != '{' && first_byte != '[') return index_.text(value);
  const JsonToken end = skip_value(value);
  const std::string_view source_text = index_.text(value, end);
  const auto ends_in_blank = [&](const uint32_t& token) { return JsonIndex::is_blank(index_.span(&token).back()); };
  const bool is_compact = std::none_of(value, end - 1, ends_in_blank) && !has_json_escape(source_text);
  return is_compact ? source_text : print_compact({&value, 1}, false);
}

std::string_view JsonCells::print_compact(std::span<const JsonToken> values, bool as_array) {
  const size_t max_size = *skip_value(values.back()) - *values.front() + 2;
  char* const start = arena_.allocate_for_copies(max_size);
  char* to = start;
  for (const JsonToken value : values) {
    if (as_array) *to++ = value == values.front() ? '[' : ',';
    for (JsonToken token = value, end = skip_value(value); token != end; ++token) {
      to = copy_json_string(to, index_.text(token));
    }
  }
  if (as_array) *to++ = ']';
  return {start, to};
}

// On an array, a key step applies to each object element, and arrays among the results are concatenated.
void JsonCells::apply_key_step(std::string_view key) {
  if (!is_list_ && index_.get_first_byte(matches_[0]) == '[') {
    const JsonToken array = matches_[0];
    matches_.clear();
    append_elements(array, kEveryElement, matches_);
    is_list_ = true;
  }
  next_matches_.clear();
  for (const JsonToken object : matches_) {
    const JsonToken found = find_member(object, key);
    if (found == nullptr || index_.get_first_byte(found) == 'n') continue;
    if (is_list_ && index_.get_first_byte(found) == '[') {
      append_elements(found, kEveryElement, next_matches_);
    } else {
      next_matches_.push_back(found);
    }
  }
  matches_.swap(next_matches_);
}

// Each subscript applies to all matches of the previous one. A single final match is not wrapped in a list.
void JsonCells::apply_subscript_steps(std::span<const JsonStep> steps) {
  for (const JsonStep& step : steps) {
    next_matches_.clear();
    if (!is_list_) {
      for (const JsonToken array : matches_) append_elements(array, step, next_matches_);
    } else if (step.kind == JsonStep::Kind::every_element) {
      next_matches_ = matches_;
    } else if (step.index < matches_.size()) {
      next_matches_.push_back(matches_[step.index]);
    }
    matches_.swap(next_matches_);
    is_list_ = false;
  }
  is_list_ = matches_.size() > 1;
}

JsonToken JsonCells::skip_value(JsonToken value) const {
  int depth = 0;
  do {
    const char first_byte = index_.get_first_byte(value++);
    depth += static_cast<int>(first_byte == '[' || first_byte == '{') -
             static_cast<int>(first_byte == ']' || first_byte == '}');
  } while (depth > 0);
  return value;
}

// Returns the element or key after `value`, or the closing bracket.
JsonToken JsonCells::find_next_item(JsonToken value) const {
  const JsonToken next = skip_value(value);
  return index_.get_first_byte(next) == ',' ? next + 1 : next;
}

// For a duplicate key, returns the last value.
JsonToken JsonCells::find_member(JsonToken object, std::string_view key) const {
  JsonToken found = nullptr;
  if (index_.get_first_byte(object) != '{') return found;
  for (JsonToken token = object + 1; index_.get_first_byte(token) != '}'; token = find_next_item(token + 2)) {
    if (unescape_json(index_.get_string_body(token), arena_) == key) found = token + 2;
  }
  return found;
}

std::vector<std::string_view> JsonCells::list_keys(JsonToken object) const {
  std::vector<std::string_view> result;
  for (JsonToken token = object + 1; index_.get_first_byte(token) != '}'; token = find_next_item(token + 2)) {
    result.push_back(unescape_json(index_.get_string_body(token), arena_));
  }
  return result;
}

void JsonCells::append_elements(JsonToken array, const JsonStep& step, std::vector<JsonToken>& to) const {
  if (index_.get_first_byte(array) != '[') return;
  size_t position = 0;
  for (JsonToken token = array + 1; index_.get_first_byte(token) != ']'; token = find_next_item(token)) {
    if (step.kind == JsonStep::Kind::every_element) {
      to.push_back(token);
    } else if (position++ == step.index) {
      return to.push_back(token);
    }
  }
}

}  // namespace hiveless
