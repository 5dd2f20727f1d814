// Reads lines from a terminal with editing, history and completion. libedit is loaded by the constructor, so that a
// run without a prompt does not pay for it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hiveless {

class LineEditor {
 public:
  // Returns the words that may replace the word at the end of `line`, which is the text before the cursor.
  using Completer = std::function<std::vector<std::string>(std::string_view line)>;

  // The history is not stored if `history_path` is empty. Throws Error if libedit cannot be loaded.
  LineEditor(std::string history_path, Completer completer);
  ~LineEditor();

  // Returns a line with its line break, or nothing at the end of the input. Throws Interrupted on SIGINT.
  std::optional<std::string> read_line(std::string prompt);

 private:
  class Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace hiveless
