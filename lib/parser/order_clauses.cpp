// ORDER BY, SORT BY, DISTRIBUTE BY and CLUSTER BY, of queries and of windows.
#include "parser/grammar.hpp"

namespace hiveless::grammar {

void read_sort_direction(Parser& parser, OrderItem& item) {
  if (parser.peek().is_any_of({"asc", "desc"})) item.descending = parser.advance().is("desc");
  if (!parser.accept("nulls")) return;
  if (!parser.peek().is_any_of({"first", "last"})) parser.throw_expected("first or last");
  item.nulls_first = parser.advance().is("first");
}

OrderItem read_order_item(Parser& parser) {
  OrderItem item{parser.read_expression()};
  read_sort_direction(parser, item);
  return item;
}

std::vector<AstNode> read_key_list(Parser& parser) {
  std::vector<AstNode> keys = parser.read_list([&] { return parser.read_expression(); });
  if (keys.size() == 1 && keys[0].construct == AstKind::tuple) return std::move(keys[0].operands);
  return keys;
}

std::vector<OrderItem> read_order_by(Parser& parser) {
  std::vector<OrderItem> items;
  if (!parser.accept("order")) return items;
  parser.expect("by");
  do {
    OrderItem item = read_order_item(parser);
    if (item.syntax.construct != AstKind::tuple) {
      items.push_back(std::move(item));
      continue;
    }
    for (AstNode& key : item.syntax.operands) items.push_back({std::move(key), item.descending, item.nulls_first});
  } while (parser.accept(","));
  return items;
}

void read_distribution(Parser& parser, std::vector<AstNode>& distribute_by, std::vector<OrderItem>& sort_by) {
  if (parser.accept_all({"cluster", "by"})) {
    distribute_by = read_key_list(parser);
    for (const AstNode& key : distribute_by) sort_by.push_back({key});
    return;
  }
  if (parser.accept_all({"distribute", "by"})) distribute_by = read_key_list(parser);
  if (!parser.accept_all({"sort", "by"})) return;
  const auto read_item = [&] { return read_order_item(parser); };
  // As in Hive, a parenthesis after SORT BY always opens the list.
  sort_by = parser.peek().is("(") ? parser.read_parenthesized_list(read_item) : parser.read_list(read_item);
}

}  // namespace hiveless::grammar
