// Drawing with gnuplot, which never sees a user's text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hiveless {

// gnuplot's strings can run commands, and its SVG lets some markup through. So a script holds only numbers and
// placeholders for text, and the text goes into the finished drawing, escaped.
class Gnuplot {
 public:
  // Returns a quoted placeholder with the width of `text`, which is truncated to `max_columns`.
  std::string add_label(std::string_view text, size_t max_columns);

  // Runs a script that writes SVG to standard output.
  std::string draw(std::string_view script) const;

 private:
  std::string substitute_labels(std::string_view svg) const;

  std::vector<std::string> labels_;
};

}  // namespace hiveless
