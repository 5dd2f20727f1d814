#include "connectors/hbase/gateway.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "common/bytes.hpp"
#include "common/format.hpp"
#include "parallel/tasks.hpp"

namespace hiveless::hbase {
namespace {

size_t append_to_body(char* bytes, size_t /*item_size*/, size_t size, void* body) {
  static_cast<std::string*>(body)->append(bytes, size);
  return size;
}

size_t store_location_header(char* bytes, size_t /*item_size*/, size_t size, void* location) {
  constexpr std::string_view kName = "location:";
  if (size > kName.size() && strncasecmp(bytes, kName.data(), kName.size()) == 0) {
    *static_cast<std::string*>(location) = trim_text({bytes + kName.size(), size - kName.size()}, " \r\n");
  }
  return size;
}

// The gateway's errors are plain text: a word, then a Java exception and its stack.
std::string summarize_error_body(std::string_view body) {
  constexpr size_t kMaxSummaryBytes = 240;
  if (body.starts_with('<')) return {};
  std::string summary(trim_text(body.substr(0, std::min(body.find("\tat "), kMaxSummaryBytes)), " \r\n"));
  std::erase(summary, '\r');
  std::replace_if(summary.begin(), summary.end(), [](char byte) { return byte < ' ' || byte > '~'; }, ' ');
  return summary.empty() ? summary : ": " + summary;
}

}  // namespace

void RetryPolicy::wait_before_retry(const TransientError& failure) {
  if (retry_count_ == max_retries_)
    throw Error(format_text("{} (tried {} times; see --retries)", failure.what(), retry_count_ + 1));
  constexpr size_t kMaxDoublings = 5;
  std::this_thread::sleep_for(std::chrono::milliseconds(250 << std::min(retry_count_++, kMaxDoublings)));
  throw_if_cancelled();
}

Gateway::Gateway(const Endpoint& endpoint) : endpoint_(endpoint) {
  CURL* curl = curl_.get();
  if (curl == nullptr) throw std::bad_alloc();
  // The last header is for gateways that guard against forged browser requests.
  for (const char* header : {"Accept: application/x-protobuf", "Content-Type: application/x-protobuf",
                             "Expect:", "X-XSRF-HEADER: hiveless"}) {
    headers_.reset(curl_slist_append(headers_.release(), header));
  }
  const auto set_if_not_empty = [&](CURLoption option, const std::string& value) {
    if (!value.empty()) curl_easy_setopt(curl, option, value.c_str());
  };
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers_.get());
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error_detail_.data());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, static_cast<long>(options().timeout_seconds));
  curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 256L << 10);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_to_body);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, store_location_header);
  if (endpoint.is_loopback) curl_easy_setopt(curl, CURLOPT_PROXY, "");
  set_if_not_empty(CURLOPT_USERNAME, endpoint.user);
  set_if_not_empty(CURLOPT_PASSWORD, endpoint.password);
  set_if_not_empty(CURLOPT_SSLCERT, options().ssl_cert);
  set_if_not_empty(CURLOPT_SSLKEY, options().ssl_key);
  set_if_not_empty(CURLOPT_CAINFO, options().ssl_ca);
  if (!options().ssl_ca.empty()) curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
}

void Gateway::prepare_request(const char* method, const std::string& path, std::string_view body, Response& response) {
  CURL* curl = curl_.get();
  curl_easy_setopt(curl, CURLOPT_URL, (endpoint_.table_url + path).c_str());
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body.data());
  curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
  if (body.empty()) curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &response.location);
}

void Gateway::finish_request(CURLcode code, Response& response) const {
  if (code != CURLE_OK) throw_transfer_error(code);
  curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &response.status);
  check_status(response);
}

Response Gateway::request(const char* method, const std::string& path, std::string_view body) {
  Response response;
  prepare_request(method, path, body, response);
  finish_request(curl_easy_perform(curl_.get()), response);
  return response;
}

Response Gateway::request_with_retries(const char* method, const std::string& path, std::string_view body) {
  for (RetryPolicy retries(options().max_retries);;) {
    try {
      return request(method, path, body);
    } catch (const TransientError& failure) {
      retries.wait_before_retry(failure);
    }
  }
}

void Gateway::throw_transfer_error(CURLcode code) const {
  const std::string message = format_text("no answer from {}: {}", endpoint_.gateway_url,
                                          error_detail_[0] != 0 ? error_detail_.data() : curl_easy_strerror(code));
  switch (code) {
    case CURLE_COULDNT_CONNECT:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_OPERATION_TIMEDOUT:
      throw TransientError(message, code == CURLE_OPERATION_TIMEDOUT);
    case CURLE_PEER_FAILED_VERIFICATION:
      throw Error(message + "; --ssl-ca names the authority to trust");
    default:
      throw Error(message);
  }
}

void Gateway::check_status(const Response& response) const {
  // 304 is a table that another client has just created.
  if (response.status / 100 == 2 || response.status == 304 || response.is_not_found()) return;
  const std::string message =
      format_text("{} answered {}{}", endpoint_.gateway_url, response.status, summarize_error_body(response.body));
  if (response.status >= 500 || response.status == 429 || response.status == 410)
    throw TransientError(message, response.status == 504);
  if (response.status == 401) throw Error(message + "; give --username and a password");
  if (response.status == 403) throw ForbiddenError(message + "; the gateway is read-only, or access is denied");
  throw Error(message);
}

}  // namespace hiveless::hbase
