#pragma once

#include <cstdint>

#include "destination.hpp"

namespace hiveless::generator {

struct Request {
  int64_t rows = 0;
  uint64_t seed = 1;
  // Leaves out what a strict, typed reader refuses: ragged rows, junk in number columns, broken JSON.
  // Empty cells, repeated rows and stray quotes stay.
  bool clean = false;
};

// Each writes one input, under the path where its workflow looks for it.
void write_china_all(const Request& request, Destination& destination);
void write_isd_lite(const Request& request, Destination& destination);
void write_sogou(const Request& request, Destination& destination);
void write_cars(const Request& request, Destination& destination);
void write_user_table(const Request& request, Destination& destination);
void write_small_user(const Request& request, Destination& destination);
void write_quotes(const Request& request, Destination& destination);
void write_weibo(const Request& request, Destination& destination);

}  // namespace hiveless::generator
