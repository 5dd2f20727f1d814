// Splits a script into statements as its text arrives.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hiveless {

struct StatementText {
  std::string text;   // from the first token up to the semicolon, which is excluded
  uint64_t line = 1;  // of the first token
};

// Throws UsageError if `size` is above the limit for one statement.
void check_statement_size(size_t size);

// A statement ends at a semicolon that is outside quotes and comments and does not follow a backslash.
// The time is linear in the length of the script, however it is divided among the calls of append.
class ScriptSplitter {
 public:
  void append(std::string_view text);
  // Marks the end of the script, which also ends the last statement.
  void finish() { is_finished_ = true; }

  // Returns the next complete statement. Empty statements are skipped. Throws as check_statement_size does.
  std::optional<StatementText> take_statement();

  // After take_statement has returned nothing: the incomplete statement, from its first token.
  std::string_view get_partial_statement() const;

 private:
  std::optional<size_t> find_statement_end(std::string_view text);
  void consume(size_t end_offset);

  std::string buffer_;
  size_t start_offset_ = 0;  // of the text that has not been returned
  size_t scan_offset_ = 0;   // no semicolon from `start_offset_` up to this token boundary ends a statement
  uint64_t line_ = 1;        // at `start_offset_`
  bool is_finished_ = false;
};

}  // namespace hiveless
