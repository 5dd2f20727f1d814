// Station readings for 2000 to 2022, as one CSV file or as NOAA's ISD-Lite files, and the station list.

#include <array>
#include <format>
#include <functional>

#include "inputs.hpp"
#include "table_writer.hpp"
#include "words.hpp"

namespace hiveless::generator {
namespace {

constexpr int64_t kFirstYear = 2000;
constexpr int64_t kLastYear = 2022;
constexpr int64_t kMissing = -9999;
constexpr int64_t kTraceOfRain = -1;
constexpr auto kMonthTemperatures = std::to_array<int64_t>({-40, -10, 60, 130, 190, 230, 260, 250, 200, 130, 50, -20});

struct Reading {
  int64_t station;
  int64_t year;
  int64_t month;
  int64_t day;
  int64_t hour;
  std::array<int64_t, 8> values;
};

int64_t station_count(const Request& request) { return std::clamp<int64_t>(request.rows / 200, 1, 400); }

int64_t station_id(int64_t station) { return 50136 + station * 23; }

// The list lacks some stations, has some twice, and leaves some without a city.
void write_station_list(const Request& request, Destination& destination) {
  Request undamaged = request;
  undamaged.clean = true;
  TableWriter table(undamaged, destination, "weather/China_stn_city.csv", ',');
  for (int64_t station = 0; station < station_count(request); ++station) {
    Random random = Random::of(request.seed, station);
    const int64_t province = random.skewed(std::ssize(kProvinces), 8);
    const int64_t listings = station % 41 == 7 ? 0 : station % 53 == 11 ? 2 : 1;
    for (int64_t listing = 0; listing < listings; ++listing) {
      const std::string city = station % 97 == 13 ? "" : name_of(province * 20 + random.below(20));
      table << station_id(station) << kProvinces[province] << city << Decimal{random.between(1800, 5300), 2}
            << Decimal{random.between(7500, 13400), 2};
      table.end_row();
    }
  }
}

std::array<int64_t, 8> measure(Random& random, int64_t usual_temperature, int64_t month) {
  const auto unless_missing = [&](int64_t percent, int64_t value) {
    return random.percent(percent) ? kMissing : value;
  };
  const auto rain = [&] {
    if (random.percent(55)) return random.one_in(8) ? kTraceOfRain : 0;
    return random.skewed(month >= 6 && month <= 8 ? 900 : 200, 4);
  };
  const int64_t temperature = usual_temperature + random.between(-70, 70);
  return {unless_missing(2, temperature),
          unless_missing(3, temperature - random.below(150)),
          unless_missing(20, random.between(9950, 10400)),
          unless_missing(8, random.below(37) * 10),
          unless_missing(4, random.skewed(15, 2) * 10),
          unless_missing(45, random.below(9)),
          unless_missing(98, rain()),
          unless_missing(60, rain())};
}

// Visits the readings by year, station and time, as they lie when NOAA's files are joined end to end.
void for_each_reading(const Request& request, const std::function<void(const Reading&)>& visit) {
  constexpr int64_t kDaysPerMonth = 28;
  const int64_t stations = station_count(request);
  const int64_t years = kLastYear - kFirstYear + 1;
  // Most tables are about the last year, so a small input gives it more than its share.
  const int64_t last_year_rows = std::max(request.rows / years, std::min(request.rows / 2, stations * 100));
  Random random(request.seed);
  int64_t rows_left = request.rows;
  for (int64_t year = kFirstYear; year <= kLastYear; ++year) {
    const int64_t year_rows = year == kLastYear ? rows_left : (rows_left - last_year_rows) / (kLastYear - year);
    rows_left -= year_rows;
    for (int64_t station = 0; station < stations; ++station) {
      const int64_t rows = (year_rows + station) / stations;
      const int64_t climate = Random::of(~request.seed, station).between(-120, 90);
      for (int64_t row = 0; row < rows; ++row) {
        const int64_t hours = row * 12 * kDaysPerMonth * 24 / rows;
        const int64_t days = hours / 24;
        const int64_t month = days / kDaysPerMonth + 1;
        visit({station_id(station), year, month, days % kDaysPerMonth + 1, hours % 24,
               measure(random, climate + kMonthTemperatures[month - 1], month)});
      }
    }
  }
}

}  // namespace

void write_china_all(const Request& request, Destination& destination) {
  write_station_list(request, destination);
  TableWriter table(request, destination, "weather/china_all.csv", ',');
  Random random(request.seed + 1);
  for_each_reading(request, [&](const Reading& reading) {
    table << reading.station << reading.year << Padded{reading.month} << Padded{reading.day} << Padded{reading.hour};
    for (const int64_t value : reading.values) table << value;
    if (random.one_in(500)) table.empty_a_cell(5);
    table.end_row();
  });
}

void write_isd_lite(const Request& request, Destination& destination) {
  write_station_list(request, destination);
  Random random(request.seed + 1);
  std::pair<int64_t, int64_t> current_file;
  for_each_reading(request, [&](const Reading& reading) {
    if (const std::pair file{reading.station, reading.year}; file != current_file) {
      destination.begin_file(std::format("weather/isd-lite/{}0-99999-{}", reading.station, reading.year));
      current_file = file;
    }
    std::string line = std::format("{} {:02} {:02} {:02}", reading.year, reading.month, reading.day, reading.hour);
    for (const auto value : reading.values) line += std::format("{:6}", value);
    destination.write_line(line);
    if (random.one_in(100)) destination.write_line(line);
  });
}

}  // namespace hiveless::generator
