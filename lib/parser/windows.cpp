// OVER (...) and the WINDOW clause.
#include "common/format.hpp"
#include "common/limits.hpp"
#include "parser/grammar.hpp"

namespace hiveless::grammar {
namespace {

ast::FrameBound read_frame_bound(Parser& parser) {
  using enum ast::FrameBound::Kind;
  if (parser.accept_all({"current", "row"})) return {current_row};
  const bool is_unbounded = parser.accept("unbounded");
  const uint64_t offset = is_unbounded ? 0 : parser.read_count("UNBOUNDED, CURRENT ROW or a non-negative integer");
  if (parser.accept("preceding")) return {is_unbounded ? unbounded_preceding : preceding, offset};
  if (!parser.accept("following")) parser.throw_expected("PRECEDING or FOLLOWING");
  return {is_unbounded ? unbounded_following : following, offset};
}

ast::WindowFrame read_frame(Parser& parser) {
  const char* start = parser.get_start();
  ast::WindowFrame frame{.is_range = parser.advance().is("range")};
  const bool has_end = parser.accept("between");
  frame.start = read_frame_bound(parser);
  if (has_end) {
    parser.expect("and");
    frame.end = read_frame_bound(parser);
  }
  if (frame.start.kind == ast::FrameBound::Kind::unbounded_following ||
      frame.end.kind == ast::FrameBound::Kind::unbounded_preceding) {
    parser.throw_error(parser.get_range(start),
                       "a window frame cannot start with UNBOUNDED FOLLOWING or end with UNBOUNDED PRECEDING");
  }
  return frame;
}

WindowReference read_window_specification(Parser& parser) {
  const char* start = parser.get_start();
  WindowReference result{std::make_shared<ast::Window>(), {}};
  ast::Window& window = *result.window;
  if (parser.accept("(")) {
    if (parser.is_at_name() && !parser.peek(1).is("by") && !parser.peek().is_any_of({"rows", "range"})) {
      result.base = parser.read_lower_case_name("a window name");
    }
    if (parser.accept_all({"partition", "by"})) window.partition_by = read_key_list(parser);
    read_distribution(parser, window.partition_by, window.order_by);
    if (window.order_by.empty()) window.order_by = read_order_by(parser);
    if (parser.peek().is_any_of({"rows", "range"})) window.frame = read_frame(parser);
    parser.expect(")");
  } else {
    result.base = parser.read_lower_case_name("'(' or a window name");
  }
  window.source = parser.get_range(start);
  return result;
}

}  // namespace

std::shared_ptr<ast::Window> read_window(Parser& parser) {
  WindowReference reference = read_window_specification(parser);
  if (!reference.base.source.empty()) parser.window_references.push_back(reference);
  return std::move(reference.window);
}

WindowDefinitions read_window_clause(Parser& parser) {
  WindowDefinitions definitions;
  if (!parser.accept("window")) return definitions;
  const size_t reference_count = parser.window_references.size();
  do {
    const ast::Identifier name = parser.read_lower_case_name("a window name");
    parser.expect("as");
    if (!definitions.emplace(name.name, read_window_specification(parser)).second) {
      parser.throw_error(name.source, format_text("the window {} is defined twice", quote_for_message(name.name)));
    }
  } while (parser.accept(","));
  // A definition that contained a call over a named window could make the tree cyclic.
  if (parser.window_references.size() > reference_count) {
    parser.throw_error(parser.window_references.back().base.source, "a window definition cannot contain OVER");
  }
  return definitions;
}

void resolve_windows(Parser& parser, size_t first_index, const WindowDefinitions& definitions) {
  for (size_t index = first_index; index < parser.window_references.size(); ++index) {
    ast::Window& window = *parser.window_references[index].window;
    const ast::Identifier* name = &parser.window_references[index].base;
    for (size_t depth = 0; !name->source.empty(); ++depth) {
      const auto found = definitions.find(name->name);
      if (found == definitions.end() || depth >= std::min(definitions.size(), kMaxNesting)) {
        parser.throw_error(name->source,
                           format_text("the window {} {}", quote_for_message(name->name),
                                       found == definitions.end() ? "is not defined" : "refers to itself"));
      }
      const ast::Window& base = *found->second.window;
      if (window.partition_by.empty()) window.partition_by = base.partition_by;
      if (window.order_by.empty()) window.order_by = base.order_by;
      if (!window.frame) window.frame = base.frame;
      name = &found->second.base;
    }
  }
  parser.window_references.resize(first_index);
}

}  // namespace hiveless::grammar
