// Recognizes text whose first cell happens to start like a compressed or binary file.
#pragma once

#include <string_view>

#include "io/codec.hpp"

namespace hiveless {

// The number of leading bytes that both functions need, unless the file is shorter.
inline constexpr size_t kSignatureSampleBytes = 4096;

// Whether a file that starts with `sample`, and so with the signature of `compression`, is not compressed after all.
bool has_false_compression_signature(std::string_view path, std::string_view sample, Compression compression);

// Whether the file has a name such as 000000_0, which Hive and csvpartition give to theirs, and starts with text.
bool is_table_text_file(std::string_view path, std::string_view sample);

}  // namespace hiveless
