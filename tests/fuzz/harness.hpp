// What the fuzz targets share. Any input may be refused with an Error; anything else that goes wrong is a finding.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.hpp"
#include "formats/row_source.hpp"

namespace hiveless {

// Each target defines this. The input is padded as cells are.
void fuzz(std::string_view input);

inline void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "It does not hold that %s.\n", claim);
  std::abort();
}

// A file in memory, which the readers can open by its path.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view content) : descriptor_(memfd_create("input", 0)) {
    require(write(descriptor_, content.data(), content.size()) == static_cast<ssize_t>(content.size()),
            "the input can be stored");
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

 private:
  int descriptor_;
};

// Every name and cell of the source that `open` returns, or else its error, as text to compare.
template <typename Open>
std::string cells_or_error(const Open& open) {
  std::string seen;
  const auto add = [&](std::string_view text) { seen.append(std::to_string(text.size())).append(":").append(text); };
  try {
    auto source = open();
    for (const Field& field : source.schema()) add(field.name);
    source.read(
        [&](SourceBatch& batch, Task&) {
          std::vector<StringSpan> columns(batch.schema().size());
          for (size_t i = 0; i < columns.size(); ++i) columns[i] = batch.get_text(i, batch.rows());
          batch.throw_if_row_errors();
          for (size_t row = 0; row < batch.rows().size(); ++row) {
            for (const StringSpan& cells : columns) add(cells[row]);
          }
        },
        nullptr);
  } catch (const Error& error) {
    return error.what();
  }
  return seen;
}

}  // namespace hiveless
