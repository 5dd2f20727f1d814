// Bounds of row keys in byte order. As an upper bound, the empty string means unbounded.
#pragma once

#include <string>
#include <string_view>

namespace hiveless::hbase {

// Returns the smallest key that is greater than all keys with this prefix.
std::string get_prefix_end(std::string_view prefix);

// Returns the smallest key that is greater than `key`.
std::string get_next_key(std::string_view key);

// A URL can hold only a short UTF-8 key. These return `key` if it is one, else a nearby one below or above it.
std::string round_down_to_url_key(std::string_view key);
std::string round_up_to_url_key(std::string_view key);

}  // namespace hiveless::hbase
