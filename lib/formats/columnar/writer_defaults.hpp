// What a table assumes of the writer of a Parquet or ORC file, where the file does not say.
#pragma once

#include <string>

namespace hiveless {

struct WriterDefaults {
  std::string time_zone{};                // hive.local.time.zone; empty for the machine's zone
  bool is_orc_proleptic = false;          // orc.proleptic.gregorian.default
  bool is_parquet_proleptic = false;      // hive.parquet.date.proleptic.gregorian.default
  bool uses_legacy_zone_rules = true;     // hive.parquet.timestamp.legacy.conversion.enabled
  bool only_java_converts_to_utc = true;  // hive.parquet.timestamp.skip.conversion

  bool operator==(const WriterDefaults&) const = default;
};

}  // namespace hiveless
