// Evaluates a path on a well-formed JSON value, with the semantics of Hive's get_json_object.
#pragma once

#include <span>
#include <vector>

#include "formats/json/json_index.hpp"
#include "formats/json/json_path.hpp"
#include "memory/arena.hpp"
#include "types/json_syntax.hpp"

namespace hiveless {

class JsonCells {
 public:
  JsonCells(const JsonIndex& index, Arena& arena) : index_(index), arena_(arena) {}

  // Returns strings unescaped, numbers verbatim, objects and arrays as compact JSON, and kNullText for null or no
  // match.
  std::string_view extract_cell(JsonToken value, std::span<const JsonStep> path) {
    if (!path.empty()) return evaluate_path(value, path);
    if (index_.get_first_byte(value) != '"') return extract_non_string(value);
    const std::string_view body = index_.get_string_body(value);
    return has_json_escape(body) ? unescape_json(body, arena_) : body;
  }

  // The keys of an object, in order.
  std::vector<std::string_view> list_keys(JsonToken object) const;

 private:
  std::string_view evaluate_path(JsonToken value, std::span<const JsonStep> path);
  std::string_view extract_non_string(JsonToken value);
  std::string_view print_compact(std::span<const JsonToken> values, bool as_array);

  void apply_key_step(std::string_view key);
  void apply_subscript_steps(std::span<const JsonStep> steps);

  JsonToken skip_value(JsonToken value) const;
  JsonToken find_next_item(JsonToken value) const;
  JsonToken find_member(JsonToken object, std::string_view key) const;
  void append_elements(JsonToken array, const JsonStep& step, std::vector<JsonToken>& to) const;

  const JsonIndex& index_;
  Arena& arena_;
  // The matches of the steps so far: one value or, if `is_list_`, the elements of a synthesized list.
  std::vector<JsonToken> matches_;
  bool is_list_ = false;
  std::vector<JsonToken> next_matches_;
};

}  // namespace hiveless
