#include "connectors/mysql/import.hpp"

#include <algorithm>

#include "common/format.hpp"
#include "connectors/mysql/connection.hpp"
#include "connectors/mysql/sql_text.hpp"
#include "connectors/mysql/vector_text.hpp"
#include "connectors/sqoop/fetched_rows.hpp"
#include "types/digits.hpp"
#include "types/schema.hpp"

namespace hiveless::mysql {
namespace {

// Sqoop requires $CONDITIONS in a --query, and replaces it by each mapper's range of rows.
std::string replace_conditions_placeholder(std::string query) {
  constexpr std::string_view kPlaceholder = "$CONDITIONS";
  char quote = 0;
  for (size_t i = 0; i < query.size(); ++i) {
    if (quote != 0) {
      if (query[i] == quote) quote = 0;
      if (query[i] == '\\' && quote != '`') ++i;
    } else if (query[i] == '\'' || query[i] == '"' || query[i] == '`') {
      quote = query[i];
    } else if (query.compare(i, kPlaceholder.size(), kPlaceholder) == 0) {
      query.replace(i, kPlaceholder.size(), "(1 = 1)");
    }
  }
  return query;
}

std::string build_query(const ImportOptions& options) {
  if (options.table.empty() == options.query.empty()) throw UsageError("give either --table or --query");
  if (!options.query.empty()) {
    if (!options.columns.empty() || !options.where.empty()) {
      throw UsageError("--columns and --where go with --table, not with --query");
    }
    return replace_conditions_placeholder(options.query);
  }
  std::vector<std::string> columns{"*"};
  if (!options.columns.empty()) {
    columns = split_names(options.columns);
    for (std::string& name : columns) name = quote_identifier(name);
  }
  return format_text("SELECT {} FROM {}{}{}", join_strings(columns, ", "), quote_identifier(options.table),
                     options.where.empty() ? "" : " WHERE ", options.where);
}

// MySQL's type code for VECTOR, which libmariadb does not define.
constexpr int kVectorType = 242;

// The server sends some BIT expressions as bytes and others as decimal digits, with the same metadata. So this wraps
// `query` in one that casts its BIT columns to integers. Returns nullopt if `query` is not valid as a subquery.
std::optional<std::string> cast_bit_columns(Connection& connection, std::string_view query,
                                            const std::vector<ResultColumn>& columns) {
  std::vector<std::string> aliases;
  std::vector<std::string> expressions;
  for (const ResultColumn& column : columns) {
    const std::string& alias = aliases.emplace_back(format_text("c{}", aliases.size()));
    expressions.push_back(column.type == MYSQL_TYPE_BIT ? format_text("cast({} AS unsigned)", alias) : alias);
  }
  const auto wrap_query = [&](std::string_view suffix) -> std::optional<std::string> {
    // The line break ends a trailing comment.
    std::string wrapper =
        format_text("WITH _hiveless_rows ({}) AS ({}\n{}) SELECT {} FROM _hiveless_rows", join_strings(aliases, ", "),
                    trim_text(query, "; \t\r\n"), suffix, join_strings(expressions, ", "));
    return connection.describe_result(wrapper).empty() ? std::nullopt : std::optional(std::move(wrapper));
  };
  // MariaDB ignores the ORDER BY of a subquery without a LIMIT. Adding one is a syntax error if `query` has its own.
  if (connection.is_mariadb() && fold_name(query).contains("order")) {
    if (auto wrapper = wrap_query("LIMIT 18446744073709551615")) return wrapper;
  }
  return wrap_query("");
}

// Decodes a BIT value of a statement that cast_bit_columns() cannot wrap, such as CALL.
std::string format_bits(std::string_view value, const MYSQL_FIELD& field) {
  if (value.size() != (field.length + 7) / 8) return std::string(value);
  if (field.org_table_length == 0 && std::ranges::all_of(value, is_digit)) {
    throw Error(format_text("BIT expression {} has an ambiguous value; write it as cast(... AS unsigned)",
                            quote_for_message({field.name, field.name_length})));
  }
  uint64_t number = 0;
  for (const unsigned char byte : value) number = number << 8 | byte;
  return std::to_string(number);
}

sqoop::FetchedColumn describe_field(const MYSQL_FIELD& field, const ImportOptions& options) {
  using Content = sqoop::FetchedColumn::Content;
  constexpr unsigned kBinaryCharset = 63;
  const std::string name(field.name, field.name_length);
  const sqoop::NullMarkers& markers = options.null_markers;
  if (field.type == MYSQL_TYPE_JSON) return {name, Content::text, markers.string_marker};
  if (static_cast<int>(field.type) == kVectorType) {
    return {name, options.binary_as_hex ? Content::hex : Content::plain, markers.non_string_marker};
  }
  const bool is_string = field.type == MYSQL_TYPE_VARCHAR || field.type >= MYSQL_TYPE_ENUM;
  if (!is_string) return {name, Content::plain, markers.non_string_marker};
  if (field.charsetnr != kBinaryCharset) return {name, Content::text, markers.string_marker};
  return {name, options.binary_as_hex ? Content::hex : Content::bytes, markers.string_marker};
}

// `original_columns` is empty, or names the columns of a query that was wrapped.
void write_result(RowStream& result, const std::vector<ResultColumn>& original_columns, const ImportOptions& options,
                  QueryContext& context) {
  const std::span<const MYSQL_FIELD> fields = result.fields();
  const auto fetch_row = [&](sqoop::FetchedCells& cells) {
    if (!result.next()) return false;
    for (size_t column = 0; column < fields.size(); ++column) {
      if (result.is_null(column)) {
        cells.add_null();
      } else if (fields[column].type == MYSQL_TYPE_BIT) {
        cells.add(format_bits(result.value(column), fields[column]));
      } else if (static_cast<int>(fields[column].type) == kVectorType && !options.binary_as_hex) {
        cells.add(format_vector(result.value(column)));
      } else {
        cells.add(result.value(column));
      }
    }
    return true;
  };
  sqoop::FetchedTable table{
      .name = options.table.empty() ? "the query's result" : "table " + quote_for_message(options.table),
      .columns = {},
      .invalid_utf8_advice = "use --binary-as-hex",
      .null_marker_advice = "choose another marker with --null-string",
      .fetch_row = fetch_row};
  for (const MYSQL_FIELD& field : fields) table.columns.push_back(describe_field(field, options));
  for (size_t column = 0; column < original_columns.size(); ++column) {
    table.columns[column].name = original_columns[column].name;
  }
  sqoop::write_fetched_rows(table, options.output, context);
}

void run_query(Connection& connection, const std::string& query, const ImportOptions& options, QueryContext& context) {
  std::vector<ResultColumn> columns = connection.describe_result(query);
  const bool has_bits = std::ranges::contains(columns, MYSQL_TYPE_BIT, &ResultColumn::type);
  const std::optional<std::string> wrapper = has_bits ? cast_bit_columns(connection, query, columns) : std::nullopt;
  if (!wrapper) columns.clear();
  RowStream result = connection.stream(wrapper.value_or(query));
  write_result(result, columns, options, context);
}

}  // namespace

void import_rows(const ImportOptions& options, QueryContext& context) {
  const std::string query = build_query(options);
  Connection connection(options.connection);
  // The server's defaults may truncate every result, or every group_concat().
  connection.execute("SET SESSION sql_select_limit = 18446744073709551615, group_concat_max_len = 1073741824");
  connection.execute("SET SESSION TRANSACTION READ ONLY");
  run_query(connection, query, options, context);
  if (const unsigned count = connection.warning_count(); count > 0) {
    for (const TextRow& warning : connection.fetch_all("SHOW WARNINGS LIMIT 1")) {
      context.warnings.push_back(format_text("the server gave {} warning(s), first: {}", count, warning[2]));
    }
  }
}

}  // namespace hiveless::mysql
