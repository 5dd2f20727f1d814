// Calls of scalar functions: Hive's conversions of their arguments, and its result types.
#include <pwd.h>
#include <unistd.h>

#include <ctime>

#include "common/format.hpp"
#include "common/machine_time_zone.hpp"
#include "expression/hive/types.hpp"
#include "expression/hive_semantics.hpp"
#include "functions/datetime/time_zone.hpp"
#include "functions/operators/decimal_precision.hpp"
#include "functions/registry.hpp"
#include "types/date.hpp"
#include "types/number_text.hpp"
#include "types/text.hpp"

namespace hiveless {
namespace {

constexpr std::string_view kDefaultTimePattern = "yyyy-MM-dd HH:mm:ss";

std::string format_current_utc_time() {
  std::timespec now{};
  static_cast<void>(std::timespec_get(&now, TIME_UTC));
  std::array<char, kNumberCapacity> text{};
  const auto nanoseconds = static_cast<uint32_t>(now.tv_nsec - now.tv_nsec % 1'000'000);  // Hive has milliseconds
  return {text.data(), print_timestamp(text.data(), {now.tv_sec, nanoseconds})};
}

std::string get_user_name() {
  const passwd* entry = ::getpwuid(::geteuid());  // NOLINT(concurrency-mt-unsafe)
  return entry != nullptr ? entry->pw_name : std::to_string(::geteuid());
}

// Whether the pattern prints the same in SimpleDateFormat and DateTimeFormatter, and in any zone.
bool is_portable_pattern(const ExpressionPtr& pattern) {
  return pattern->kind == ExpressionKind::string_literal && !pattern->name.contains("MMMMM") &&
         pattern->name.find_first_not_of("yMdHms -/:.") == std::string::npos;
}

// The type of a concatenation of chars or varchars (GenericUDFConcat).
LogicalType get_concatenation_type(const Expressions& parts) {
  size_t length = 0;
  bool is_fixed_width = true;
  for (const ExpressionPtr& part : parts) {
    if (part->type.id != TypeId::string || part->type.length == 0) return kStringType;
    length += part->type.length;
    is_fixed_width = is_fixed_width && part->type.fixed_width;
  }
  if (length > (is_fixed_width ? UINT8_MAX : UINT16_MAX)) return kStringType;
  return {.id = TypeId::string, .length = static_cast<uint16_t>(length), .fixed_width = is_fixed_width};
}

}  // namespace

std::string HiveSemantics::get_time_zone_name() const {
  const bool is_local = settings_.time_zone.empty() || is_word(settings_.time_zone, "local");
  return is_local ? get_machine_time_zone_name() : settings_.time_zone;
}

const TimeZone& HiveSemantics::get_time_zone() {
  if (time_zone_ == nullptr) time_zone_ = &TimeZone::get(get_time_zone_name());
  return *time_zone_;
}

ExpressionPtr HiveSemantics::shift_time_zone(std::string function, ExpressionPtr time) {
  if (get_time_zone().is_utc()) return time;
  return builder_.make_call(std::move(function), {std::move(time), builder_.make_string(get_time_zone().get_name())});
}

void HiveSemantics::convert_arguments(std::string_view parameters, Expressions& arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    ExpressionPtr& argument = arguments[i];
    if (is_null_literal(argument) || is_dynamically_typed(argument)) continue;
    switch (get_parameter_letter(parameters, i)) {
      case 'c':
        argument = make_condition(argument);
        break;
      case 's':
      case 'b':
        argument = convert_to_text(argument);
        break;
      case 'n':
      case 'r':
        argument = convert_to_number(argument);
        break;
      case 'i':
        if (argument->type.id != TypeId::integer) argument = make_cast(argument, kBigintType);
        break;
      case 't':
      case 'w':
      case 'k':
        argument = convert_to_time(argument);
        break;
      default:
        break;
    }
  }
}

ExpressionPtr HiveSemantics::make_optional_choice_call(const std::string& name, Expressions arguments) {
  if (name == "if" && arguments.size() == 3) {
    Expressions results(arguments.begin() + 1, arguments.end());
    convert_to_common_type(results);
    return builder_.make_call(name, {make_condition(arguments[0]), results[0], results[1]});
  }
  if (name == "nullif" && arguments.size() == 2) {
    return make_call("if", {make_comparison("=", arguments[0], arguments[1]), builder_.make_null(), arguments[0]});
  }
  if (name == "coalesce" || name == "nvl") {
    convert_to_common_type(arguments);
    return builder_.make_call("coalesce", std::move(arguments));
  }
  if (name != "greatest" && name != "least") return nullptr;
  if (std::ranges::none_of(arguments, is_dynamically_typed)) {
    std::optional<LogicalType> type;
    for (const ExpressionPtr& argument : arguments) {
      if (is_null_literal(argument)) continue;
      // Text is the only type to which both a number and a date convert.
      const LogicalType previous = type.value_or(argument->type);
      const bool is_mixed = (is_numeric(previous) && argument->type == kDateType) ||
                            (previous == kDateType && is_numeric(argument->type));
      type = is_mixed ? kStringType : get_comparison_type(previous, argument->type);
    }
    for (ExpressionPtr& argument : arguments) argument = make_cast(argument, type.value_or(kStringType));
  }
  return builder_.make_call(name, std::move(arguments));
}

// `arguments` have been converted, and the first is numeric.
ExpressionPtr HiveSemantics::make_optional_number_call(const std::string& name, Expressions arguments) {
  const LogicalType type = arguments[0]->type;
  if (name == "mod") return make_arithmetic('%', arguments[0], arguments[1]);
  ExpressionPtr result = builder_.make_call(name, arguments);
  if (name == "asin" || name == "acos") {  // Hive 2 and the tools give NaN
    ExpressionPtr size = builder_.make_call("abs", arguments);
    return make_call("if", {make_comparison(">", size, builder_.make_integer(1)), builder_.make_null(), result});
  }
  if (name == "pmod") return make_plain_cast(result, get_comparison_type(type, arguments[1]->type));
  const int integer_digits = type.length - type.scale;
  if (type.id == TypeId::decimal && type.length != 0) {
    if (name == "sign") return make_plain_cast(result, kIntType);
    if (name == "floor" || name == "ceil") {
      return make_plain_cast(result, make_decimal_type(std::min(integer_digits + 1, kMaxDigits), 0));
    }
    if (has_name("round bround trunc", name)) {
      const auto places = arguments.size() > 1 ? get_constant_number(builder_.get_node(arguments[1])) : Number{};
      if (!places) return make_plain_cast(result, type);
      const auto scale = static_cast<int>(std::clamp<Int128>(places->digits, 0, kMaxDigits));
      const int precision = integer_digits + (places->digits < type.scale ? 1 : 0) + scale;
      return make_plain_cast(result, make_decimal_type(std::min(precision, kMaxDigits), scale));
    }
  }
  if (!has_name("abs negative round bround bitnot trunc", name)) return nullptr;
  return type.id == TypeId::integer && type.bits != 0 ? make_checked_cast(result, type) : make_plain_cast(result, type);
}

ExpressionPtr HiveSemantics::make_pattern_call(std::string name, ExpressionPtr value, ExpressionPtr pattern) {
  Expressions arguments{std::move(value), std::move(pattern), builder_.make_string(get_time_zone().get_name())};
  if (settings_.uses_simple_date_format) arguments.push_back(builder_.make_string("simple"));
  return builder_.make_call(std::move(name), std::move(arguments));
}

ExpressionPtr HiveSemantics::make_formatted_time(ExpressionPtr local_time, ExpressionPtr pattern) {
  if (is_null_constant(builder_.get_node(pattern))) return make_cast(builder_.make_null(), kStringType);
  if (is_portable_pattern(pattern) && !settings_.uses_simple_date_format)
    return builder_.make_call("date_format", {std::move(local_time), std::move(pattern)});
  return make_pattern_call("format_datetime", std::move(local_time), std::move(pattern));
}

// The functions whose value depends on the session. `arguments` have been converted.
ExpressionPtr HiveSemantics::make_optional_session_call(const std::string& name, Expressions arguments) {
  if (name == "current_timestamp" || name == "current_date") {
    if (!current_timestamp_) {
      current_timestamp_ = shift_time_zone(
          "from_utc_timestamp", builder_.make_cast(builder_.make_string(format_current_utc_time()), kTimestampType));
    }
    return make_plain_cast(current_timestamp_, name == "current_date" ? kDateType : kTimestampType);
  }
  if (name == "date_format") return make_formatted_time(arguments[0], arguments[1]);
  if (name == "from_unixtime") {
    ExpressionPtr pattern =
        arguments.size() > 1 ? arguments[1] : builder_.make_string(std::string(kDefaultTimePattern));
    if (get_time_zone().is_utc() && is_portable_pattern(pattern) && !settings_.uses_simple_date_format) return nullptr;
    ExpressionPtr time = builder_.make_call("timestamp_seconds", {arguments[0]});
    return make_formatted_time(shift_time_zone("from_utc_timestamp", time), pattern);
  }
  if (name != "unix_timestamp") return nullptr;
  if (arguments.empty()) arguments = {make_call("current_timestamp", {})};
  if (arguments.size() == 2 && !is_time(arguments[0]->type)) {
    return make_pattern_call("parse_datetime", convert_to_text(arguments[0]), arguments[1]);
  }
  ExpressionPtr time = is_numeric(arguments[0]->type) ? make_cast(arguments[0], kStringType) : arguments[0];
  return builder_.make_call(name, {shift_time_zone("to_utc_timestamp", convert_to_time(time))});
}

ExpressionPtr HiveSemantics::make_call(const std::string& name, Expressions arguments) {
  if (arguments.empty() && has_name("current_database current_schema", name))
    return builder_.make_string(settings_.current_database);
  if (arguments.empty() && has_name("current_user logged_in_user", name)) return builder_.make_string(get_user_name());
  if (arguments.size() == 1) {
    const ExpressionPtr& argument = arguments[0];
    if (is_cast_function(name) || name == "binary") return make_cast(argument, parse_type(name));
    if (name == "typeof") return builder_.make_string(is_null_literal(argument) ? "void" : format_type(argument->type));
    if (is_zoned_timestamp(argument->type) && has_name("unix_timestamp to_unix_timestamp", name)) {
      return builder_.make_call("unix_timestamp", {convert_to_instant(argument)});
    }
    if (is_interval(argument->type) && has_name("year month day dayofmonth hour minute second", name)) {
      return builder_.make_call("interval_field",
                                {argument, builder_.make_string(name == "dayofmonth" ? "day" : name)});
    }
    if (is_interval(argument->type) && name == "positive") return argument;
    if (is_interval(argument->type) && name == "negative") {
      ExpressionPtr zero =
          make_interval(builder_.make_integer(0), argument->type == kDayTimeIntervalType ? "day" : "month");
      return make_time_arithmetic('-', zero, argument);
    }
  }
  if (ExpressionPtr result = make_optional_script_call(name, arguments)) return result;
  const Function* function = find_function(name);
  if (function == nullptr) throw UsageError(format_unknown_function_error(name));
  check_argument_count(function->parameters, function->signature, arguments.size());
  const std::string usual_name(get_first_name(function->names));
  if (ExpressionPtr result = make_optional_choice_call(usual_name, arguments)) return result;

  // These functions take any type, and convert it themselves.
  const std::string_view parameters = has_name("concat_ws split", usual_name) ? "s*"
                                      : usual_name == "months_between"        ? "ttc"
                                                                              : function->parameters;
  convert_arguments(parameters, arguments);
  if (usual_name == "array") convert_to_common_type(arguments);
  for (size_t first_index = 0; usual_name == "map" && first_index < 2; ++first_index) {
    Expressions values;
    for (size_t i = first_index; i < arguments.size(); i += 2) values.push_back(arguments[i]);
    convert_to_common_type(values);
    for (size_t i = 0; i < values.size(); ++i) arguments[first_index + 2 * i] = values[i];
  }
  if (usual_name == "trunc" && !is_numeric(arguments[0]->type)) convert_arguments("ts", arguments);
  ExpressionPtr result = make_optional_session_call(usual_name, arguments);
  const auto is_static_number = [](const ExpressionPtr& argument) {
    return is_numeric(argument->type) && !is_dynamically_typed(argument);
  };
  if (!result && !arguments.empty() && std::ranges::all_of(arguments, is_static_number)) {
    result = make_optional_number_call(usual_name, arguments);
  }
  if (result) return result;

  result = builder_.make_call(usual_name, arguments);
  if (has_name("add_months last_day next_day trunc", usual_name) && result->type == kDateType)
    return make_cast(result, kStringType);
  if (has_name("concat lower upper", usual_name) && result->type != kBinaryType)
    return make_plain_cast(result, get_concatenation_type(arguments));
  return result->type == kIntegerType ? make_checked_cast(result, kBigintType) : result;
}

}  // namespace hiveless
