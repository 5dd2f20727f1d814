// A zone's offsets from UTC: fixed, or from the time zone database, which is loaded on first use.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hiveless {

class TimeZone {
 public:
  // Accepts `Asia/Shanghai`, one of Java's short ids such as `PST`, `UTC`, `GMT+8` or `+08:00`. Returns nullptr for
  // any other name. Thread-safe; the result lives as long as the process.
  static const TimeZone* find(std::string_view name);
  // The same, but throws UsageError for an unknown name.
  static const TimeZone& get(std::string_view name);

  const std::string& get_name() const { return name_; }
  bool is_utc() const { return periods_.size() == 1 && periods_[0].offset_seconds == 0; }

  // Offsets are in seconds east of Greenwich.
  int get_offset(int64_t utc_seconds) const { return find_period(utc_seconds).offset_seconds; }
  // As in java.time, a local time that is skipped or repeated has the offset from before the transition.
  int get_local_offset(int64_t local_seconds) const;
  // The current offset outside daylight saving time.
  int get_standard_offset() const { return standard_offset_seconds_; }
  // Such as `PDT`.
  std::string_view get_abbreviation(int64_t utc_seconds) const { return find_period(utc_seconds).abbreviation; }

 private:
  struct Period {
    int offset_seconds;
    std::string abbreviation;
  };

  bool load(std::string_view name);
  const Period& find_period(int64_t utc_seconds) const;

  std::string name_;
  int standard_offset_seconds_ = 0;
  std::vector<int64_t> transitions_;
  std::vector<Period> periods_;  // before the first transition, then after each
};

}  // namespace hiveless
