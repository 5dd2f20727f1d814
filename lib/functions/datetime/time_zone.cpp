#include "functions/datetime/time_zone.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <mutex>

#include "common/error.hpp"
#include "common/format.hpp"
#include "types/date.hpp"

namespace hiveless {
namespace {

// The calendar, and so every recurring rule, repeats after 400 years. Transitions are stored up to the end of one
// cycle that starts after all explicitly dated ones.
constexpr int64_t kCalendarCycleSeconds = 146'097 * kSecondsPerDay;
constexpr int64_t kRecurringRulesStart = 4'102'444'800;  // 2100-01-01
constexpr int64_t kStoredTransitionsEnd = kRecurringRulesStart + kCalendarCycleSeconds;

using ZoneAlias = std::pair<std::string_view, std::string_view>;

// java.time.ZoneId.SHORT_IDS, and the names of UTC that need no database.
constexpr auto kZoneAliases = std::to_array<ZoneAlias>({
    {"ACT", "Australia/Darwin"},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},
    {"AST", "America/Anchorage"},
    {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka"},
    {"CAT", "Africa/Harare"},
    {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},
    {"EST", "-05:00"},
    {"HST", "-10:00"},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"MST", "-07:00"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"PST", "America/Los_Angeles"},
    {"SST", "Pacific/Guadalcanal"},
    {"VST", "Asia/Ho_Chi_Minh"},
    {"Etc/UTC", "UTC"},
    {"UT", "UTC"},
});

// Java's names for the standard time of some zones that the database names only by their offsets.
constexpr auto kStandardTimeNames = std::to_array<ZoneAlias>({
    {"America/Argentina/Buenos_Aires", "ART"},
    {"America/Bogota", "COT"},
    {"America/Lima", "PET"},
    {"America/Sao_Paulo", "BRT"},
    {"Asia/Bangkok", "ICT"},
    {"Asia/Dubai", "GST"},
    {"Asia/Ho_Chi_Minh", "ICT"},
    {"Asia/Kathmandu", "NPT"},
    {"Asia/Kuala_Lumpur", "MYT"},
    {"Asia/Singapore", "SGT"},
    {"Asia/Tehran", "IRST"},
});

const std::chrono::time_zone* locate_database_zone(std::string_view name) {
  try {
    return std::chrono::locate_zone(name);
  } catch (const std::runtime_error&) {
    return nullptr;
  }
}

}  // namespace

const TimeZone* TimeZone::find(std::string_view name) {
  static std::mutex mutex;
  static std::map<std::string, TimeZone, std::less<>> zones;
  const std::scoped_lock lock(mutex);
  if (const auto found = zones.find(name); found != zones.end()) return &found->second;
  TimeZone zone;
  return zone.load(name) ? &zones.emplace(name, std::move(zone)).first->second : nullptr;
}

const TimeZone& TimeZone::get(std::string_view name) {
  if (const TimeZone* zone = find(name)) return *zone;
  throw UsageError(
      format_text("unknown time zone {}; write it like 'GMT+8' or 'Asia/Shanghai'", quote_for_message(name)));
}

bool TimeZone::load(std::string_view name) {
  const auto alias = std::ranges::find(kZoneAliases, name, &ZoneAlias::first);
  name_ = alias == kZoneAliases.end() ? name : alias->second;
  if (const auto offset = parse_zone_offset(name_)) {
    standard_offset_seconds_ = *offset;
    periods_ = {{*offset, name.size() == 3 ? std::string(name) : name_}};
    return true;
  }
  const std::chrono::time_zone* zone = locate_database_zone(name_);
  if (zone == nullptr) return false;
  std::vector<size_t> standard_indices;
  for (int64_t start = kFirstSecond; start < kStoredTransitionsEnd;) {
    const std::chrono::sys_info info = zone->get_info(std::chrono::sys_seconds(std::chrono::seconds(start)));
    if (!periods_.empty()) transitions_.push_back(start);
    if (info.save.count() == 0) standard_indices.push_back(periods_.size());
    periods_.push_back({static_cast<int>(info.offset.count()), info.abbrev});
    start = info.end.time_since_epoch().count();
  }
  // Java gives the current name to all standard time, even to local mean time.
  const Period& current = periods_[standard_indices.empty() ? 0 : standard_indices.back()];
  const auto known = std::ranges::find(kStandardTimeNames, name_, &ZoneAlias::first);
  const std::string standard_name(known != kStandardTimeNames.end() ? known->second : current.abbreviation);
  standard_offset_seconds_ = current.offset_seconds;
  for (const size_t index : standard_indices) {
    periods_[index].abbreviation = standard_name;
  }
  return true;
}

const TimeZone::Period& TimeZone::find_period(int64_t utc_seconds) const {
  if (utc_seconds >= kStoredTransitionsEnd) {
    utc_seconds = kRecurringRulesStart + (utc_seconds - kRecurringRulesStart) % kCalendarCycleSeconds;
  }
  return periods_[std::ranges::upper_bound(transitions_, utc_seconds) - transitions_.begin()];
}

int TimeZone::get_local_offset(int64_t local_seconds) const {
  const int earlier = get_offset(local_seconds - kSecondsPerDay);
  const int later = get_offset(local_seconds - earlier);
  return later == earlier || get_offset(local_seconds - later) != later ? earlier : later;
}

}  // namespace hiveless
