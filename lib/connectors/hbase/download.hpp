// A GET request whose response is read incrementally, on a connection of its own.
#pragma once

#include <memory>
#include <string>

#include "connectors/hbase/gateway.hpp"

namespace hiveless::hbase {

class Download {
 public:
  // `path` follows the table's URL.
  Download(const Endpoint& endpoint, const std::string& path);
  Download(const Download&) = delete;
  ~Download();

  // Returns the next part of the body; an empty one at its end. The timeout applies to each call.
  std::string read();

 private:
  Response response_;
  Gateway gateway_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};
  bool is_finished_ = false;
};

}  // namespace hiveless::hbase
