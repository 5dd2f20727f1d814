#include "destination.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace hiveless::generator {

constexpr size_t kBufferBytes = size_t{1} << 18;

void Destination::Closer::operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }

void Destination::begin_file(std::string_view name) {
  if (folder_.empty()) return;
  finish();
  const std::filesystem::path path = std::filesystem::path(folder_) / name;
  std::filesystem::create_directories(path.parent_path());
  path_ = path;
  partial_path_ = path.parent_path() / ("." + path.filename().string() + ".partial");
  file_.reset(std::fopen(partial_path_.c_str(), "wb"));
  if (!file_) fail();
}

void Destination::write_line(std::string_view line) {
  bytes_ += std::ssize(line) + 1;
  if (!file_) return;
  buffer_ += line;
  buffer_ += '\n';
  if (buffer_.size() >= kBufferBytes) flush();
}

void Destination::finish() {
  if (!file_) return;
  flush();
  if (std::fclose(file_.release()) != 0 || std::rename(partial_path_.c_str(), path_.c_str()) != 0) fail();
}

void Destination::flush() {
  if (std::fwrite(buffer_.data(), 1, buffer_.size(), file_.get()) != buffer_.size()) fail();
  buffer_.clear();
}

void Destination::fail() const {
  const int cause = errno;
  static_cast<void>(std::remove(partial_path_.c_str()));
  throw std::system_error(cause, std::generic_category(), "cannot write " + path_);
}

}  // namespace hiveless::generator
