// How each format writes a single cell.
#pragma once

#include <string>

#include "formats/dialect.hpp"
#include "vector/batch.hpp"
#include "vector/nested/nested_text.hpp"

namespace hiveless {

// The bytes that a cell of a delimited format or a key cannot hold as they are.
std::string get_special_bytes(Dialect dialect, size_t row_width);

// Replaces a column's cells by the format's text. `nulls` is their mask, or nullptr. In a column that is not text, an
// empty cell and `\N` are NULL whatever the mask says.
void encode_cells(Dialect dialect, size_t row_width, const Field& field, std::span<std::string_view> cells,
                  const uint8_t* nulls, Batch& batch, Selection rows);

// Whether encode_cells() would leave the text of `values` as it is, because each is a whole key and none is NULL.
bool are_verbatim_keys(Dialect dialect, size_t row_width, const Vector& values);

// Returns the fields of a nested column in Hive text. An element that `syntax` cannot hold is a row error.
StringSpan encode_nested_fields(const Field& field, const Vector& nested, const HiveTextSyntax& syntax, Batch& batch,
                                Selection rows);

// `"name":`
std::string make_json_member_prefix(std::string_view name);

// Always in quotes, with inner ones doubled.
std::string_view quote_csv_field(std::string_view cell, Arena& arena);

// Decodes keys that a RowEncoder wrote as Format::key. Returns one text vector per field, with NULLs masked: of the
// field's type if that is text, and otherwise untyped, for parse_values() or a MemoryBatch to parse.
std::vector<Vector> decode_text_keys(StringSpan keys, const Schema& key_fields, char separator, Arena& arena);

}  // namespace hiveless
