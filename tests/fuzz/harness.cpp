#include "harness.hpp"

#include <vector>

#include "common/bytes.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::vector<char> padded(size + hiveless::kPadding);
  std::copy_n(data, size, padded.begin());
  try {
    hiveless::fuzz({padded.data(), size});
  } catch (const hiveless::Error&) {
    return 0;
  }
  return 0;
}
