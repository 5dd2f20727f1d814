#include "connectors/hbase/download.hpp"

#include <chrono>
#include <utility>

#include "parallel/tasks.hpp"

namespace hiveless::hbase {

Download::Download(const Endpoint& endpoint, const std::string& path) : gateway_(endpoint) {
  gateway_.prepare_request("GET", path, {}, response_);
  curl_easy_setopt(gateway_.curl_.get(), CURLOPT_TIMEOUT, 0L);
  if (!multi_ || curl_multi_add_handle(multi_.get(), gateway_.curl_.get()) != CURLM_OK) throw std::bad_alloc();
}

Download::~Download() { curl_multi_remove_handle(multi_.get(), gateway_.curl_.get()); }

std::string Download::read() {
  constexpr int kPollMilliseconds = 200;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(gateway_.options().timeout_seconds);
  while (!is_finished_) {
    int count = 0;
    if (const CURLMcode code = curl_multi_perform(multi_.get(), &count); code != CURLM_OK) {
      throw Error(curl_multi_strerror(code));
    }
    if (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
      is_finished_ = true;
      gateway_.finish_request(message->data.result, response_);
      if (response_.is_not_found()) throw Error("the table or family no longer exists");
      break;
    }
    // The body of an error response is collected for the message.
    curl_easy_getinfo(gateway_.curl_.get(), CURLINFO_RESPONSE_CODE, &response_.status);
    if (response_.status / 100 == 2 && !response_.body.empty()) break;
    if (std::chrono::steady_clock::now() > deadline) gateway_.throw_transfer_error(CURLE_OPERATION_TIMEDOUT);
    throw_if_cancelled();
    curl_multi_poll(multi_.get(), nullptr, 0, kPollMilliseconds, nullptr);
  }
  return std::exchange(response_.body, {});
}

}  // namespace hiveless::hbase
