#include "memory/base64.hpp"

#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace hiveless {
namespace {

namespace iterators = boost::archive::iterators;

using Base64Encoder = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
using Base64Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;

}  // namespace

std::string_view to_base64(std::string_view bytes, Arena& arena) {
  const size_t size = (bytes.size() + 2) / 3 * 4;
  char* text = arena.allocate(size);
  std::fill(std::copy(Base64Encoder(bytes.begin()), Base64Encoder(bytes.end()), text), text + size, '=');
  return {text, size};
}

std::optional<std::string_view> from_base64(std::string_view text, Arena& arena) {
  text = text.substr(0, text.find_last_not_of('=') + 1);
  // Boost would decode an inner '=' as zero bits.
  if (text.contains('=')) return {};
  const size_t size = text.size() * 3 / 4;
  char* bytes = arena.allocate(size);
  try {
    std::copy_n(Base64Decoder(text.begin()), size, bytes);
  } catch (const iterators::dataflow_exception&) {
    return {};
  }
  return std::string_view(bytes, size);
}

}  // namespace hiveless
