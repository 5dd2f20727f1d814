// Completes keywords and the names of functions, databases, tables and columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hiveless {

class Warehouse;

// Returns the part of a name with which `text` ends, which may be empty.
std::string_view get_last_word(std::string_view text);

// Returns the sorted completions of the last word of `statement`, each starting with that word as it was typed.
std::vector<std::string> find_completions(std::string_view statement, Warehouse& warehouse);

}  // namespace hiveless
