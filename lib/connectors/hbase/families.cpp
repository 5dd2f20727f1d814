#include "connectors/hbase/families.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "connectors/hbase/messages.hpp"

namespace hiveless::hbase {
namespace {

void check_family_name(const std::string& family) {
  const auto is_forbidden = [](unsigned char byte) { return byte < ' ' || byte == ':' || byte == '/' || byte == '\\'; };
  if (family.empty() || family[0] == '.' || std::any_of(family.begin(), family.end(), is_forbidden)) {
    throw UsageError(quote_for_message(family) +
                     R"( is not a column family's name: it cannot start with a dot, or hold :, / or \)");
  }
}

}  // namespace

std::vector<std::string> read_families(Gateway& gateway) {
  const Response response = gateway.request_with_retries("GET", "/schema");
  return response.is_not_found() ? std::vector<std::string>() : decode_families(response.body);
}

void check_has_family(const Gateway& gateway, const std::vector<std::string>& families, const std::string& family,
                      std::string_view advice) {
  const std::string table = quote_for_message(gateway.options().table);
  if (families.empty()) throw Error(format_text("there is no table {}{}", table, advice));
  if (family.empty() || std::ranges::contains(families, family)) return;
  throw Error(format_text("table {} has no column family {}, only {}{}", table, quote_for_message(family),
                          join_strings(families, ", "), advice));
}

// A PUT of the schema would drop the families that it does not list, and a POST resets those that it does. So this
// posts one family, and checks before each attempt that it is missing.
void ensure_family_exists(Gateway& gateway, const std::string& family) {
  check_family_name(family);
  for (RetryPolicy retries(gateway.options().max_retries); !std::ranges::contains(read_families(gateway), family);) {
    try {
      const Response response = gateway.request("POST", "/schema", encode_schema(gateway.options().table, family));
      if (response.is_not_found()) throw Error("cannot create the table; is --hbase-url the REST gateway?");
      if (response.status / 100 == 2) return;
      throw TransientError("another client is creating the table", false);
    } catch (const TransientError& failure) {
      retries.wait_before_retry(failure);
    }
  }
}

}  // namespace hiveless::hbase
