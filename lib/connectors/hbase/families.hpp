// A table's column families.
#pragma once

#include <string>
#include <vector>

#include "connectors/hbase/gateway.hpp"

namespace hiveless::hbase {

// Empty if there is no such table.
std::vector<std::string> read_families(Gateway& gateway);

// Throws, with `advice`, unless the table exists and, if `family` is not empty, has it.
void check_has_family(const Gateway& gateway, const std::vector<std::string>& families, const std::string& family,
                      std::string_view advice = {});

// Creates the table or the family if it is missing, and changes nothing else.
void ensure_family_exists(Gateway& gateway, const std::string& family);

}  // namespace hiveless::hbase
