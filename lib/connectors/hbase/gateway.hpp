// One HTTP connection to the REST gateway, for one table.
#pragma once

#include <curl/curl.h>

#include <array>
#include <memory>
#include <string>

#include "common/error.hpp"
#include "connectors/hbase/endpoint.hpp"

namespace hiveless::hbase {

// A failure that a retry may overcome: a network error, or a status such as 503.
class TransientError : public Error {
 public:
  TransientError(const std::string& message, bool is_timeout) : Error(message), is_timeout_(is_timeout) {}

  // Whether the request may still be applied later.
  bool is_timeout() const { return is_timeout_; }

 private:
  bool is_timeout_;
};

// Status 403, which a read-only gateway also returns for a request to open a scanner.
class ForbiddenError : public Error {
 public:
  using Error::Error;
};

struct Response {
  long status = 0;
  std::string body;
  std::string location;

  bool is_not_found() const { return status == 404; }
};

// Counts consecutive failures, with exponential backoff.
class RetryPolicy {
 public:
  explicit RetryPolicy(size_t max_retries) : max_retries_(max_retries) {}

  // Throws once no retry is left.
  void wait_before_retry(const TransientError& failure);
  void reset() { retry_count_ = 0; }

 private:
  size_t max_retries_;
  size_t retry_count_ = 0;
};

class Gateway {
 public:
  explicit Gateway(const Endpoint& endpoint);
  Gateway(const Gateway&) = delete;

  const sqoop::HbaseOptions& options() const { return endpoint_.options; }

  // `path` follows the table's URL, and bodies are protocol buffers. Returns a success or a 404, and throws otherwise.
  Response request(const char* method, const std::string& path, std::string_view body = {});
  Response request_with_retries(const char* method, const std::string& path, std::string_view body = {});

 private:
  friend class Download;

  // The transfer writes into `response`.
  void prepare_request(const char* method, const std::string& path, std::string_view body, Response& response);
  // Throws unless the transfer ended with a success or a 404.
  void finish_request(CURLcode code, Response& response) const;
  [[noreturn]] void throw_transfer_error(CURLcode code) const;
  void check_status(const Response& response) const;

  const Endpoint& endpoint_;
  std::array<char, CURL_ERROR_SIZE> error_detail_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace hiveless::hbase
