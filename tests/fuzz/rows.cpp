// Delimited text. The first byte picks options and the second a chunk size, which must change nothing.
#include "catalog/table_directory.hpp"
#include "formats/delimited/delimited_source.hpp"
#include "harness.hpp"

void hiveless::fuzz(std::string_view input) {
  if (input.size() < 2) return;
  const auto has = [&](int bit) { return (input[0] >> bit & 1) != 0; };
  const MemoryFile file(input.substr(2));

  InputOptions options;
  options.paths = {file.path()};
  options.read.lenient = has(0);
  options.text.header = !has(1);
  options.text.trim = has(2);
  options.text.skip_lines = has(3) ? 1 : 0;
  options.text.decimal_comma = has(4);
  if (has(5)) options.text.quoting = true;
  if (has(7)) options.text.encoding = "gbk";

  const auto read = [&](size_t chunk_bytes) {
    QueryContext context;
    context.chunk_bytes = chunk_bytes;
    return cells_or_error([&] { return DelimitedSource(resolve_input(options), context); });
  };
  require(read(1 << 16) == read(1 + static_cast<uint8_t>(input[1])), "any chunk size gives the same rows or error");
}
