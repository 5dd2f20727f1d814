#include "types/schema.hpp"

#include <numeric>

#include "common/error.hpp"
#include "common/format.hpp"
#include "types/text_cursor.hpp"

namespace hiveless {
namespace {

constexpr std::string_view kListBlanks = " \t\r\n";

template <typename Test>
std::optional<size_t> find_unique_match(const Schema& schema, std::string_view name, Test matches) {
  std::optional<size_t> found;
  for (size_t i = 0; i < schema.size(); ++i) {
    if (!matches(schema[i].name)) continue;
    if (found) {
      throw UsageError(
          format_text("the name {} fits both column {} and column {}; choose by position, as in -s '{} as x'",
                      quote_for_message(name), *found + 1, i + 1, i + 1));
    }
    found = i;
  }
  return found;
}

// The columns that a name, a position or a range selects. A range may run backwards, and `3-` runs to the last.
std::vector<size_t> select_columns(const Schema& schema, std::string_view item) {
  if (const auto named = find_column(schema, unquote_identifier(item))) return {*named};
  TextCursor text{item};
  int first = 0;
  const bool is_position = text.take_number(1, 9, first);
  int last = first;
  if (text.take("-") && !text.take_number(1, 9, last)) last = std::max(first, static_cast<int>(schema.size()));
  if (!is_position || !text.done()) throw UsageError(format_unknown_column_error(schema, unquote_identifier(item)));
  if (std::min(first, last) < 1 || static_cast<size_t>(std::max(first, last)) > schema.size()) {
    throw UsageError(format_text("no column {}: positions run from 1 to {}", quote_for_message(item), schema.size()));
  }
  std::vector<size_t> range(std::abs(last - first) + 1);
  std::iota(range.begin(), range.end(), std::min(first, last) - 1);
  if (last < first) std::reverse(range.begin(), range.end());
  return range;
}

// Returns the offset of the ` as ` in `a as b`.
size_t find_rename(std::string_view item) {
  for (size_t at = get_quoted_identifier_size(item); at + 4 < item.size(); ++at) {
    if (is_word(item.substr(at, 4), " as ")) return at;
  }
  return std::string_view::npos;
}

}  // namespace

std::string fold_name(std::string_view name) {
  for (size_t before = 0; before != name.size();) {
    before = name.size();
    name = trim_text(name, kListBlanks);
    for (const std::string_view space : {"\u00A0", "\u3000"}) {
      if (name.starts_with(space)) name.remove_prefix(space.size());
      if (name.ends_with(space)) name.remove_suffix(space.size());
    }
  }
  return to_lower_case(name);
}

std::optional<size_t> find_column(const Schema& schema, std::string_view name) {
  if (const auto exact = find_unique_match(schema, name, [&](const std::string& own) { return own == name; }))
    return exact;
  const std::string folded = fold_name(name);
  return find_unique_match(schema, name, [&](const std::string& own) { return fold_name(own) == folded; });
}

size_t column_index(const Schema& schema, std::string_view name) {
  if (const auto found = find_column(schema, name)) return *found;
  throw UsageError(format_unknown_column_error(schema, name));
}

std::string format_unknown_column_error(const Schema& schema, std::string_view name) {
  constexpr size_t kMaxListed = 12;
  std::vector<std::string_view> names;
  for (const Field& field : schema) names.emplace_back(field.name);
  std::string message = "no column " + quote_for_message(name);
  if (const std::string suggestions = find_nearest_names(name, names); !suggestions.empty()) {
    return format_text("{}; did you mean {}?", message, suggestions);
  }
  for (size_t i = 0; i < std::min(names.size(), kMaxListed); ++i) {
    message += (i == 0 ? "; the columns are " : ", ") + quote_for_message(names[i]);
  }
  if (names.size() == 1) message += "; if that is a title use -K 1, and if it is several names, -d";
  return names.size() > kMaxListed ? format_text("{} and {} more", message, names.size() - kMaxListed) : message;
}

size_t get_quoted_identifier_size(std::string_view text) {
  size_t end = 0;
  while (end < text.size() && text[end] == '`') {
    const size_t close = text.find('`', end + 1);
    if (close == std::string_view::npos) return 0;
    end = close + 1;
  }
  return end;
}

std::string quote_identifier(std::string_view name) {
  std::string result = "`";
  for (const char c : name) result.append(c == '`' ? 2 : 1, c);
  return result + '`';
}

std::string unquote_identifier(std::string_view name) {
  if (name.empty() || get_quoted_identifier_size(name) != name.size()) return std::string(name);
  std::string result;
  for (size_t at = 1; at + 1 < name.size(); at += name[at] == '`' ? 2 : 1) result += name[at];
  return result;
}

std::vector<std::string> split_names(std::string_view list) {
  std::vector<std::string> names;
  for (const std::string_view item : split_list(list)) names.push_back(unquote_identifier(item));
  return names;
}

std::vector<ChosenColumn> choose_columns(const Schema& schema, std::string_view list) {
  if (const auto single_column = list.empty() ? std::nullopt : find_column(schema, list))
    return {{*single_column, schema[*single_column].name}};
  std::vector<ChosenColumn> chosen;
  std::vector<bool> is_excluded(schema.size());
  const auto choose_all = [&] {
    for (size_t i = 0; i < schema.size(); ++i) chosen.push_back({i, schema[i].name});
  };
  const std::vector<std::string_view> items = split_list(list);
  if (items.empty()) throw UsageError("the list of columns is empty");
  for (const std::string_view item : items) {
    if (item.empty())
      throw UsageError(format_text("the list of columns {} has an empty item", quote_for_message(list)));
    const bool is_name = find_column(schema, item).has_value();
    if (!is_name && item == "*") {
      choose_all();
    } else if (!is_name && item.starts_with('!')) {
      for (const size_t index : select_columns(schema, trim_text(item.substr(1)))) is_excluded[index] = true;
    } else if (const size_t as = find_rename(item); !is_name && as != std::string_view::npos) {
      const std::vector<size_t> renamed = select_columns(schema, trim_text(item.substr(0, as)));
      if (renamed.size() != 1)
        throw UsageError(format_text("{} gives one name to several columns", quote_for_message(item)));
      chosen.push_back({renamed[0], unquote_identifier(trim_text(item.substr(as + 4)))});
    } else {
      for (const size_t index : select_columns(schema, item)) chosen.push_back({index, schema[index].name});
    }
  }
  if (chosen.empty()) choose_all();
  std::erase_if(chosen, [&](const ChosenColumn& column) { return is_excluded[column.index]; });
  if (chosen.empty()) throw UsageError(format_text("{} leaves no column", quote_for_message(list)));
  return chosen;
}

std::vector<std::string_view> split_list(std::string_view list) {
  std::vector<std::string_view> items;
  if (trim_text(list, kListBlanks).empty()) return items;
  // A comma is a separator unless a pair of brackets encloses it, so a name such as `a<b` hides no later ones.
  std::vector<size_t> commas;
  std::vector<std::pair<char, size_t>> open;  // each bracket's closer, and the number of commas before it
  for (size_t at = 0; at < list.size(); ++at) {
    const char c = list[at];
    if (c == '`') {
      at += std::max<size_t>(get_quoted_identifier_size(list.substr(at)), 1) - 1;
    } else if (c == ',') {
      commas.push_back(at);
    } else if (c == '(') {
      open.emplace_back(')', commas.size());
    } else if (c == '<') {
      const auto follows = [&](std::string_view word) {
        return at >= word.size() && is_word(list.substr(at - word.size(), word.size()), word);
      };
      if (follows("array") || follows("map") || follows("struct") || follows("type"))
        open.emplace_back('>', commas.size());
    } else if (!open.empty() && c == open.back().first) {
      commas.resize(open.back().second);
      open.pop_back();
    }
  }
  commas.push_back(list.size());
  size_t start = 0;
  for (const size_t comma : commas) {
    items.push_back(trim_text(list.substr(start, comma - start), kListBlanks));
    start = comma + 1;
  }
  return items;
}

Schema parse_declarations(std::string_view list) {
  Schema schema;
  for (const std::string_view item : split_list(list)) {
    // The type is the last word before any size, so a name may hold spaces.
    size_t name_end = get_quoted_identifier_size(item);
    if (name_end == 0) {
      std::string_view head = item.substr(0, item.ends_with(')') ? item.rfind('(') : item.find('<'));
      if (is_word(head.substr(head.rfind(' ') + 1), "precision")) head = head.substr(0, head.rfind(' '));
      name_end = trim_text(head, kListBlanks).find_last_of(kListBlanks);
    }
    if (name_end >= item.size()) {
      throw UsageError(format_text("{} needs a name and a type, as in 'hour int'", quote_for_message(item)));
    }
    schema.push_back({unquote_identifier(trim_text(item.substr(0, name_end), kListBlanks)),
                      parse_type(trim_text(item.substr(name_end), kListBlanks))});
  }
  return schema;
}

}  // namespace hiveless
