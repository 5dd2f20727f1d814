#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace hiveless::generator {

// Where generated files go, one after another. Without a folder their bytes are only counted.
class Destination {
 public:
  Destination() = default;
  explicit Destination(std::string folder) : folder_(std::move(folder)) {}

  // Finishes the file before this one. A file gets its name only once it is whole.
  void begin_file(std::string_view name);
  void write_line(std::string_view line);
  void finish();

  [[nodiscard]] int64_t bytes() const { return bytes_; }

 private:
  struct Closer {
    void operator()(std::FILE* file) const;
  };

  void flush();
  [[noreturn]] void fail() const;

  std::string folder_;
  std::string path_;
  std::string partial_path_;
  std::unique_ptr<std::FILE, Closer> file_;
  std::string buffer_;
  int64_t bytes_ = 0;
};

}  // namespace hiveless::generator
