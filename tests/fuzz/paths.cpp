// The first line is a partition's name, and a list of JSON paths that are then followed in the other lines.
#include "catalog/partition_name.hpp"
#include "catalog/table_directory.hpp"
#include "formats/json/json_parser.hpp"
#include "harness.hpp"
#include "vector/null_marker.hpp"

namespace hiveless {
namespace {

void fuzz_partition_name(std::string_view text) {
  parse_partition_name(text);
  std::string name;
  append_partition_name(name, "k", text);
  require(name.find_first_of(std::string_view("/\0", 2)) == std::string::npos, "a partition is one folder");
  const auto parsed = parse_partition_name(name);
  const bool is_default = text.empty() || name == "k=__HIVE_DEFAULT_PARTITION__";
  require(parsed && parsed->key == "k" && parsed->cell == (is_default ? kNullMarker : text), "its name reads back");
}

void fuzz_json(std::string_view paths, std::string_view json) {
  const OpenFormat format = make_json_format(paths, false);
  const MemoryFile file(json);
  InputOptions options;
  options.paths = {file.path()};
  options.read.lenient = json.size() % 2 == 1;

  const auto read = [&](size_t chunk_bytes) {
    QueryContext context;
    context.chunk_bytes = chunk_bytes;
    return cells_or_error([&] { return ChunkedSource(resolve_input(options), format, context); });
  };
  require(read(1 << 16) == read(1 + json.size() % 61), "any chunk size gives the same rows or error");
}

}  // namespace

void fuzz(std::string_view input) {
  const std::string_view first_line = input.substr(0, input.find('\n'));
  fuzz_partition_name(first_line);
  fuzz_json(first_line, input.substr(std::min(input.size(), first_line.size() + 1)));
}

}  // namespace hiveless
