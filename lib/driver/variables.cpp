#include "driver/variables.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "common/error.hpp"
#include "common/format.hpp"
#include "io/directory.hpp"
#include "parser/script_splitter.hpp"
#include "types/text.hpp"

namespace hiveless {
namespace {

constexpr std::string_view kSettingPrefix = "hiveconf:";
constexpr std::string_view kVariablePrefix = "hivevar:";
constexpr std::string_view kSystemPrefix = "system:";
constexpr std::string_view kEnvironmentPrefix = "env:";

struct BooleanSetting {
  std::string_view key;
  bool default_value;
};

constexpr auto kBooleanSettings = std::to_array<BooleanSetting>({
    {"hive.cli.errors.ignore", false},
    {"hive.cli.print.current.db", false},
    {"hive.cli.print.header", false},
    {"hive.default.nulls.last", false},
    {"hive.resultset.use.unique.column.names", true},
    {"hive.variable.substitute", true},
});

// Keys that change results in Hive, each with the only values that are implemented.
constexpr auto kRestrictedSettings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"hive.autogen.columnalias.prefix.includefuncname", "false"},
    {"hive.autogen.columnalias.prefix.label", "_c"},
    {"hive.cli.print.escape.crlf", "false"},
    {"hive.datetime.formatter.resolver.style", "SMART"},
    {"hive.decode.partition.name", "false"},
    {"hive.exec.default.partition.name", "__HIVE_DEFAULT_PARTITION__"},
    {"hive.external.table.purge.default", "false"},
    {"hive.lazysimple.extended_boolean_literal", "false"},
    {"hive.script.recordreader", "org.apache.hadoop.hive.ql.exec.TextRecordReader"},
    {"hive.script.recordwriter", "org.apache.hadoop.hive.ql.exec.TextRecordWriter"},
    {"hive.script.serde", "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"},
    {"hive.support.quoted.identifiers", "column"},
    {"hive.support.quoted.identifiers", "none"},
    {"hive.support.quoted.identifiers", "standard"},
    {"hive.transform.escape.input", "false"},
    {"textinputformat.record.delimiter", "\\n"},
});

std::string_view strip_setting_prefix(std::string_view key) {
  return key.starts_with(kSettingPrefix) ? key.substr(kSettingPrefix.size()) : key;
}

bool is_setting_key(std::string_view key) {
  return !key.starts_with(kVariablePrefix) && !key.starts_with(kSystemPrefix);
}

void check_restricted_setting(std::string_view key, std::string_view value) {
  std::vector<std::string_view> supported_values;
  for (const auto& [restricted_key, supported_value] : kRestrictedSettings) {
    if (restricted_key != key) continue;
    if (to_lower_case(value) == to_lower_case(supported_value)) return;
    supported_values.push_back(supported_value);
  }
  if (supported_values.empty()) return;
  throw UsageError(format_text("the value {} of {} is not supported; it must be {}", quote_for_message(value), key,
                               join_strings(supported_values, " or ")));
}

std::optional<std::string> find_environment_variable(std::string_view name) {
  const char* value = std::getenv(std::string(name).c_str());
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

// Java's system properties that scripts use.
std::optional<std::string> find_system_property(std::string_view name) {
  if (name == "user.name") return find_environment_variable("USER");
  if (name == "user.home") return find_environment_variable("HOME");
  if (name == "user.dir") return absolute_path(".");
  if (name == "java.io.tmpdir") return find_environment_variable("TMPDIR").value_or("/tmp");
  return std::nullopt;
}

}  // namespace

Variables::Variables(const VariableMap& settings, const VariableMap& hive_variables) {
  for (const auto& [key, value] : settings) set_value(key, value);
  initial_values_ = values_;
  for (const auto& [name, value] : hive_variables) set_value(std::string(kVariablePrefix) + name, value);
}

std::optional<std::string> Variables::find_value(std::string_view key) const {
  key = strip_setting_prefix(key);
  if (const auto found = values_.find(key); found != values_.end()) return found->second;
  if (key.starts_with(kEnvironmentPrefix)) return find_environment_variable(key.substr(kEnvironmentPrefix.size()));
  if (key.starts_with(kSystemPrefix)) return find_system_property(key.substr(kSystemPrefix.size()));
  const auto* setting = std::ranges::find(kBooleanSettings, key, &BooleanSetting::key);
  if (setting == kBooleanSettings.end()) return std::nullopt;
  return setting->default_value ? "true" : "false";
}

bool Variables::is_enabled(std::string_view key) const { return is_word(find_value(key).value_or(""), "true"); }

std::vector<std::string> Variables::list_assignments() const {
  std::vector<std::string> lines;
  lines.reserve(values_.size());
  for (const auto& [key, value] : values_) lines.push_back(format_text("{}={}", key, value));
  return lines;
}

void Variables::set_value(std::string_view key, std::string value) {
  key = strip_setting_prefix(key);
  if (key.empty()) throw UsageError("the key is empty");
  if (key.starts_with(kEnvironmentPrefix)) throw UsageError("env: variables cannot be set");
  if (std::ranges::contains(kBooleanSettings, key, &BooleanSetting::key) && !is_word(value, "true") &&
      !is_word(value, "false")) {
    throw UsageError(format_text("{} must be true or false, not {}", key, quote_for_message(value)));
  }
  check_restricted_setting(key, value);
  values_.insert_or_assign(std::string(key), std::move(value));
}

void Variables::reset_settings(const std::vector<std::string>& keys) {
  std::erase_if(values_, [&](const auto& entry) {
    return is_setting_key(entry.first) && (keys.empty() || std::ranges::contains(keys, entry.first));
  });
  values_.insert(initial_values_.begin(), initial_values_.end());
}

std::optional<std::string> Variables::substitute_once(std::string_view text) const {
  std::string result;
  size_t copied_size = 0;
  for (size_t start = text.find("${"); start != std::string_view::npos; start = text.find("${", start + 2)) {
    const size_t end = text.find_first_of("}$ ", start + 2);
    if (end == std::string_view::npos || text[end] != '}') continue;
    const std::string_view name = text.substr(start + 2, end - start - 2);
    const bool has_prefix =
        name.starts_with(kSettingPrefix) || name.starts_with(kEnvironmentPrefix) || !is_setting_key(name);
    const std::optional<std::string> value = find_value(format_text("{}{}", has_prefix ? "" : kVariablePrefix, name));
    if (!value) continue;
    result.append(text.substr(copied_size, start - copied_size)).append(*value);
    copied_size = end + 1;
    check_statement_size(result.size());
  }
  if (copied_size == 0) return std::nullopt;
  return result.append(text.substr(copied_size));
}

std::string Variables::substitute_references(std::string text) const {
  constexpr size_t kMaxDepth = 40;  // Hive's default for hive.variable.substitute.depth
  if (!text.contains("${") || !is_enabled("hive.variable.substitute")) return text;
  for (size_t depth = 0; depth <= kMaxDepth; ++depth) {
    std::optional<std::string> substituted = substitute_once(text);
    if (!substituted) return text;
    text = std::move(*substituted);
  }
  throw UsageError(format_text("variables refer to each other more than {} levels deep", kMaxDepth));
}

}  // namespace hiveless
