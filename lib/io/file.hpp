// An owned file descriptor. Errors are thrown with the file's name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace hiveless {

class File {
 public:
  File() = default;
  // Takes ownership of `descriptor`, unless it is a standard stream.
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // `-` is standard input.
  static File open_to_read(const std::string& path);

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }

  // Returns nullopt unless the file is regular.
  std::optional<uint64_t> size() const;

  bool wait_until_readable(int timeout_ms) const;
  // Blocks until at least one byte is available. Returns 0 at the end of the file.
  size_t read_some(char* to, size_t size) const;
  // Throws if the file has fewer than `size` bytes at `offset`.
  void read_at(char* to, size_t size, uint64_t offset) const;

  // Starts asynchronous readahead of the byte range.
  void prefetch(uint64_t offset, size_t size) const;
  // Throws OutputClosed on EPIPE.
  void write(std::string_view bytes) const;
  void write_at(std::string_view bytes, uint64_t offset) const;

  // Waits until the contents are on the disk. Does nothing on a file system without fsync.
  void sync() const;

  // Throws the write errors that some file systems defer until close.
  void close();

 private:
  int descriptor_ = -1;
  std::string name_;
};

}  // namespace hiveless
