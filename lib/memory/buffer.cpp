#include "memory/buffer.hpp"

#include "common/format.hpp"

namespace hiveless {

void ByteReader::throw_truncated(size_t expected_size) const {
  throw Error(format_text("truncated serialized state: expected {} bytes, found {}", expected_size, remaining_.size()));
}

}  // namespace hiveless
