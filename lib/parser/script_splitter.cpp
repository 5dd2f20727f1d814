#include "parser/script_splitter.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "parser/grammar.hpp"

namespace hiveless {
namespace {

// In a command, `/*` is a glob, and a quote that is not closed on its line is an ordinary character.
std::optional<size_t> find_command_end(std::string_view text, size_t offset, bool has_comments, bool is_finished) {
  for (size_t index = offset; index < text.size(); ++index) {
    const char c = text[index];
    if (c == ';') return index;
    if (c == '\\') {
      ++index;
    } else if (has_comments && text.substr(index).starts_with("--")) {
      index = std::min(text.find('\n', index), text.size());
    } else if (c == '\'' || c == '"') {
      const size_t close = text.find_first_of(std::string{c, '\n'}, index + 1);
      if (close == std::string_view::npos && !is_finished) break;
      if (close != std::string_view::npos && text[close] == c) index = close;
    }
  }
  return std::nullopt;
}

}  // namespace

void check_statement_size(size_t size) {
  constexpr size_t kMaxStatementBytes = size_t{32} << 20;
  if (size <= kMaxStatementBytes) return;
  throw UsageError(format_text("a statement may be at most {} MB long", kMaxStatementBytes >> 20));
}

void ScriptSplitter::append(std::string_view text) {
  if (start_offset_ > buffer_.size() / 2) {
    buffer_.erase(0, start_offset_);
    scan_offset_ -= start_offset_;
    start_offset_ = 0;
  }
  buffer_ += text;
}

void ScriptSplitter::consume(size_t end_offset) {
  line_ += std::ranges::count(std::string_view(buffer_).substr(start_offset_, end_offset - start_offset_), '\n');
  start_offset_ = end_offset;
  scan_offset_ = std::max(scan_offset_, end_offset);
}

std::optional<size_t> ScriptSplitter::find_statement_end(std::string_view text) {
  Lexer lexer(text);
  const Token first = lexer.scan_token(start_offset_);
  if (first.kind == TokenKind::end) return std::nullopt;
  consume(first.source.data() - text.data());
  if (first.is(";")) return start_offset_;
  if (grammar::is_command(first, first.is("!") ? Token{} : lexer.scan_next_token(first))) {
    return find_command_end(text, start_offset_, !first.is("!"), is_finished_);
  }
  for (Token token = lexer.scan_token(scan_offset_);; token = lexer.scan_next_token(token)) {
    const size_t offset = token.source.data() - text.data();
    if (token.kind == TokenKind::end) return std::nullopt;
    scan_offset_ = offset;
    // The end of a quote or of a comment may be in text that has not arrived.
    if (token.kind == TokenKind::unclosed_quote || text.substr(offset).starts_with("/*")) return std::nullopt;
    if (token.is(";") && text[offset - 1] != '\\') return offset;
  }
}

std::optional<StatementText> ScriptSplitter::take_statement() {
  while (true) {
    const std::optional<size_t> end = find_statement_end(buffer_);
    const size_t end_offset = end.value_or(buffer_.size());
    check_statement_size(end_offset - start_offset_);
    if (!end && (!is_finished_ || get_partial_statement().empty())) return std::nullopt;
    StatementText statement{buffer_.substr(start_offset_, end_offset - start_offset_), line_};
    consume(std::min(end_offset + 1, buffer_.size()));
    if (!statement.text.empty()) return statement;
  }
}

std::string_view ScriptSplitter::get_partial_statement() const {
  return {Lexer(buffer_).scan_token(start_offset_).source.data(), buffer_.data() + buffer_.size()};
}

}  // namespace hiveless
