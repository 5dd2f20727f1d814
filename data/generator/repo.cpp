// Reverse-repo quotes from 22 July 2013 on, in no order.

#include <array>

#include "inputs.hpp"
#include "table_writer.hpp"

namespace hiveless::generator {
namespace {

constexpr auto kSecurities = std::to_array<int64_t>({204001, 131810, 204007, 204002, 204003, 131801, 204014, 204028});

// Like 20130722: the weekdays, in a calendar that keeps to the first 28 days of a month.
int64_t trading_date(int64_t trading_day) {
  const int64_t days_since_july = 21 + trading_day / 5 * 7 + trading_day % 5;
  return 20130701 + days_since_july / 28 * 100 + days_since_july % 28;
}

// Like 93015, in the sessions from 9:30 to 11:30 and from 13:00 to 15:00.
int64_t trading_time(Random& random) {
  const int64_t session_start = random.one_in(2) ? 9 * 3600 + 1800 : 13 * 3600;
  const int64_t second = session_start + random.below(7200);
  return second / 3600 * 10000 + second / 60 % 60 * 100 + second % 60;
}

}  // namespace

void write_quotes(const Request& request, Destination& destination) {
  TableWriter table(request, destination, "repo/total.csv", ',');
  Random random(request.seed);
  const int64_t days = std::clamp<int64_t>(request.rows / 20000, 4, 60);
  // Sizes are whole, but written like 8960.0.
  const auto size = [&] { return Decimal{(1 + random.skewed(50000, 16)) * 100, 1}; };
  for (int64_t row = 0; row < request.rows; ++row) {
    const int64_t bid = random.between(200, 1600) * 5;
    table << trading_date(random.below(days)) << Padded{trading_time(random), 6} << random.pick_skewed(kSecurities)
          << Decimal{bid, 3} << size() << Decimal{bid + 5 + random.skewed(40) * 5, 3} << size();
    if (random.one_in(300)) table.empty_a_cell(3);
    table.end_row();
  }
}

}  // namespace hiveless::generator
