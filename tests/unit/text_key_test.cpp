#include <doctest/doctest.h>

#include <set>

#include "formats/cell_encoding.hpp"
#include "formats/row_encoder.hpp"

namespace hiveless {
namespace {

TEST_CASE("string keys have distinct bytes and decode to the same values") {
  const std::vector<std::optional<std::string_view>> values{std::nullopt, "", "\\N", "\xFF\\N", "\xFF\xFF\\N", "a,\\N"};
  for (const size_t width : {1, 2}) {
    const Schema schema(width, Field{"k", kStringType});
    MemoryBatch batch;
    batch.reset(schema, ErrorPolicy::stop);
    batch.set_size(values.size());
    const auto cells = batch.arena().allocate_array<std::string_view>(values.size());
    for (size_t i = 0; i < cells.size(); ++i) cells[i] = values[i] ? batch.arena().copy(*values[i]) : kNullText;
    batch.columns.assign(width, mask_null_texts(cells, kStringType, batch.arena()));

    const StringSpan keys = RowEncoder({Format::key, ','}, get_all_columns(schema)).encode(batch, batch.rows());
    CHECK(std::set(keys.begin(), keys.end()).size() == values.size());
    CHECK((keys[0] == (width == 1 ? "\\N" : "\\N,\\N")));  // as in stored partial results
    for (const Vector& decoded : decode_text_keys(keys, schema, ',', batch.arena())) {
      for (size_t i = 0; i < values.size(); ++i) {
        CHECK((values[i] == (decoded.is_masked(i) ? std::nullopt : std::optional(decoded.text[i]))));
      }
    }
  }
}

TEST_CASE("encoded text is copied verbatim") {
  const Schema schema{{"run", kEncodedTextType}};
  MemoryBatch batch;
  batch.reset(schema, ErrorPolicy::stop);
  batch.set_size(2);
  const std::array cells{batch.arena().copy("\"a,b\",c"), batch.arena().copy("d,")};
  batch.columns = {make_text_vector(cells, kEncodedTextType)};
  Buffer output;
  RowEncoder({Format::csv, ','}, get_all_columns(schema), 2).append(batch, batch.rows(), output);
  CHECK(std::string(output.view()) == "\"a,b\",c\nd,\n");
}

}  // namespace
}  // namespace hiveless
