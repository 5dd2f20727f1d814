// Text as lines, which end in LF, CRLF or CR.
#pragma once

#include <algorithm>
#include <string_view>

namespace hiveless {

class LineSplitter {
 public:
  explicit LineSplitter(std::string_view text) : text_(text), feed_(find('\n')), return_(find('\r')) {}

  bool done() const { return start_ >= text_.size(); }
  // Whether the line last taken had a line end.
  bool was_ended() const { return start_ <= text_.size(); }

  // The next line, without its end.
  std::string_view next() {
    const size_t end = std::min(feed_, return_);
    const std::string_view line(text_.data() + start_, end - start_);
    start_ = end + (end + 1 == feed_ && feed_ < text_.size() ? 2 : 1);
    if (feed_ < start_) feed_ = find('\n');
    if (return_ < start_) return_ = find('\r');
    return line;
  }

 private:
  size_t find(char byte) const { return std::min(text_.find(byte, start_), text_.size()); }

  std::string_view text_;
  size_t start_ = 0;
  size_t feed_;    // the next LF, or the text's size
  size_t return_;  // likewise for CR
};

}  // namespace hiveless
