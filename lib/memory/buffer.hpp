// A growable padded byte buffer, and a reader for the values serialized in it.
#pragma once

#include <algorithm>
#include <string_view>

#include "common/bytes.hpp"
#include "common/check.hpp"
#include "common/error.hpp"
#include "memory/memory_block.hpp"

namespace hiveless {

class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept : block_(std::move(other.block_)), size_(std::exchange(other.size_, 0)) {}
  Buffer& operator=(Buffer&& other) noexcept {
    block_ = std::move(other.block_);
    std::swap(size_, other.size_);
    return *this;
  }

  char* data() const { return block_.data(); }
  size_t size() const { return size_; }
  size_t capacity() const { return block_.size(); }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {data(), size_}; }

  // Reserves `extra_bytes` and padding after the contents, and returns their start. Call set_end() after writing.
  char* reserve_tail(size_t extra_bytes) {
    if (size_ + extra_bytes + kPadding > block_.size()) grow(extra_bytes);
    return data() + size_;
  }
  void set_end(const char* end) {
    HIVELESS_DEBUG_CHECK(static_cast<size_t>(end - data()) <= capacity());
    size_ = end - data();
  }

  void truncate(size_t size) { size_ = size; }
  void clear() { size_ = 0; }

  void append(std::string_view text) { size_ += text.copy(reserve_tail(text.size()), text.size()); }

  template <typename T>
  void put(T value) {
    set_end(store(reserve_tail(sizeof value), value));
  }

  // Appends length-prefixed text, which ByteReader::text() reads.
  void put_text(std::string_view text) {
    put(static_cast<uint32_t>(text.size()));
    append(text);
  }

 private:
  void grow(size_t extra_bytes) {
    MemoryBlock new_block(std::max({size_ + extra_bytes + kPadding, block_.size() * 2, size_t{256}}));
    view().copy(new_block.data(), size_);
    block_ = std::move(new_block);
  }

  MemoryBlock block_;
  size_t size_ = 0;
};

// Reads values written by Buffer::put. Every length is checked, because serialized states come from user files.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : remaining_(bytes) {}

  std::string_view take(size_t size) {
    if (size > remaining_.size()) throw_truncated(size);
    const std::string_view bytes(remaining_.data(), size);
    remaining_.remove_prefix(size);
    return bytes;
  }

  template <typename T>
  T get() {
    return load<T>(take(sizeof(T)).data());
  }

  std::string_view text() { return take(get<uint32_t>()); }
  std::string_view rest() const { return remaining_; }
  bool done() const { return remaining_.empty(); }

 private:
  [[noreturn]] void throw_truncated(size_t expected_size) const;

  std::string_view remaining_;
};

}  // namespace hiveless
