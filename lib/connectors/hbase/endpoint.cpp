#include "connectors/hbase/endpoint.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <cctype>
#include <memory>

#include "common/error.hpp"

namespace hiveless::hbase {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string get_url_part(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  return curl_url_get(url, part, &text, flags) == CURLUE_OK ? CurlText(text, curl_free).get() : "";
}

// The namespace is always explicit: the gateway has resources of its own at /status, /version and /namespaces.
std::string qualify_table_name(const std::string& name) {
  const auto is_allowed = [](unsigned char byte) {
    return byte >= 0x80 || std::isalnum(byte) != 0 || std::string_view("_-.:").find(byte) != std::string::npos;
  };
  std::string qualified = name.find(':') == std::string::npos ? "default:" + name : name;
  const std::string_view table = std::string_view(qualified).substr(qualified.find(':') + 1);
  if (table.empty() || table[0] == '.' || table[0] == '-' || table.find(':') != std::string::npos ||
      !std::all_of(name.begin(), name.end(), is_allowed)) {
    throw UsageError(quote_for_message(name) +
                     " is not an HBase table name: [NAMESPACE:]NAME, of letters, digits, _, - and .");
  }
  return qualified;
}

}  // namespace

Endpoint::Endpoint(const sqoop::HbaseOptions& options) : options(options) {
  constexpr size_t kMaxTimeoutSeconds = 86400;
  if (options.timeout_seconds == 0 || options.timeout_seconds > kMaxTimeoutSeconds) {
    throw UsageError("--timeout must be from 1 to 86400 seconds");
  }
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> owner(curl_url(), curl_url_cleanup);
  CURLU* url = owner.get();
  const bool parsed = curl_url_set(url, CURLUPART_URL, options.url.c_str(), 0) == CURLUE_OK;
  const std::string scheme = get_url_part(url, CURLUPART_SCHEME);
  // The URL is not quoted, since it may hold a password.
  if (!parsed || (scheme != "http" && scheme != "https") || options.url.find_first_of("?#") != std::string::npos ||
      get_url_part(url, CURLUPART_PATH).find('@') != std::string::npos) {
    throw UsageError("--hbase-url must look like http://HOST:PORT or https://HOST:PORT");
  }
  if (scheme == "http" && !(options.ssl_ca + options.ssl_cert).empty()) {
    throw UsageError("--ssl-ca and --ssl-cert need an https --hbase-url");
  }

  user =
      options.account.username.empty() ? get_url_part(url, CURLUPART_USER, CURLU_URLDECODE) : options.account.username;
  password = sqoop::read_password(options.account).value_or(get_url_part(url, CURLUPART_PASSWORD, CURLU_URLDECODE));
  curl_url_set(url, CURLUPART_USER, nullptr, 0);
  curl_url_set(url, CURLUPART_PASSWORD, nullptr, 0);

  const std::string host = get_url_part(url, CURLUPART_HOST);
  is_loopback = host == "localhost" || host == "127.0.0.1" || host == "[::1]";
  gateway_url = get_url_part(url, CURLUPART_URL);
  if (gateway_url.ends_with('/')) gateway_url.pop_back();
  table_url = gateway_url + "/" + encode_url_component(qualify_table_name(options.table));
}

std::string encode_url_component(std::string_view text) {
  if (text.empty()) return {};
  const CurlText encoded(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  if (!encoded) throw std::bad_alloc();
  return encoded.get();
}

}  // namespace hiveless::hbase
