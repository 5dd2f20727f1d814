#include <doctest/doctest.h>

#include <string>

#include "expression/expression_compiler.hpp"
#include "expression/partition_pruner.hpp"
#include "functions/function_help.hpp"
#include "parser/lists.hpp"
#include "planner/column_binder.hpp"
#include "types/date.hpp"
#include "types/schema.hpp"
#include "vector/conversion.hpp"
#include "vector/null_marker.hpp"
#include "vector/source_batch.hpp"

namespace hiveless {
namespace {

// A batch with the column `x`.
struct OneColumn {
  Schema schema;
  MemoryBatch batch;

  OneColumn(LogicalType type, const std::vector<std::string>& cells) : schema{{"x", type}} {
    batch.reset(schema, ErrorPolicy::stop);
    batch.set_size(cells.size());
    const auto views = batch.arena().allocate_array<std::string_view>(cells.size());
    for (size_t i = 0; i < cells.size(); ++i) views[i] = batch.arena().copy(cells[i]);
    batch.columns = {mask_null_markers(views, kUntypedTextType, batch.arena())};
  }

  // The values joined by spaces, or else the message of the first error.
  std::string evaluate(const std::string& expression) {
    try {
      const BoundColumns columns = create_columns(schema);
      ExpressionBuilder builder;
      ExpressionCompiler compiler(columns);
      const Node& node =
          compiler.compile_root(ColumnBinder(builder, columns, expression).bind(parse_items(expression).at(0).syntax));
      std::string values;
      const Vector result = convert_to_text(compiler.get_expression_set().evaluate(node, batch, batch.rows()),
                                            kStringType, batch.arena());
      for (size_t i = 0; i < result.size; ++i) values.append(result.is_masked(i) ? "NULL" : result.text[i]).append(" ");
      if (batch.get_failed_rows().empty()) return values.substr(0, values.size() - 1);
      return batch.get_failed_rows()[0].reason + "; " + batch.get_failed_rows()[0].advice;
    } catch (const UsageError& error) {
      return error.what();
    }
  }
};

std::string over(const std::vector<std::string>& cells, const std::string& expression, LogicalType type = {}) {
  return OneColumn(type, cells).evaluate(expression);
}

void check_constants(std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& entry : cases) {
    INFO(std::string(entry.first));
    CHECK(over({""}, entry.first) == entry.second);
  }
}

bool mentions(const std::string& message, const char* words) { return message.find(words) != std::string::npos; }

std::string repeated(const std::string& text, size_t times) {
  std::string result;
  while (times-- > 0) result += text;
  return result;
}

TEST_CASE("operators have Hive's precedence and results") {
  check_constants({{"1 + 2 * 3", "7"},
                   {"7 / 2", "3.5"},
                   {"-7 div 2", "-3"},
                   {"-7 % 3", "-1"},
                   {"pmod(-7, 3)", "2"},
                   {"1 / 0", "NULL"},
                   {"1 % 0", "NULL"},
                   {"0.1 + 0.2", "0.3"},
                   {"0.1e0 + 0.2", "0.30000000000000004"},
                   {"2 * 1.5", "3.0"},
                   {"5.5 % 2", "1.5"},
                   {"6 & 3 | 8", "10"},
                   {"~5", "-6"},
                   {"10L - 2 - 3", "5"},
                   {"9223372036854775807 + 1", "9223372036854775808"},
                   {"not 1 = 2 and ! false", "true"},
                   {"1 = 2 || 2 == 2 && 3 != 4", "true"},
                   {"'a' || 'b' = 'ab'", "true"},
                   {"null <=> null", "true"},
                   {"null and false", "false"},
                   {"null or false", "NULL"},
                   {"not null", "NULL"},
                   {"1 in (2, null)", "NULL"},
                   {"2 not between 1 and 3", "false"},
                   {"null is not true", "true"},
                   {"case 2 when 1 then 'a' when 2 then 'b' end", "b"},
                   {"case when false then 1 end", "NULL"},
                   {"greatest(1, 2.5, 2)", "2.5"},
                   {"least(1, null)", "NULL"},
                   {"nullif(1, 1)", "NULL"},
                   {R"('a\tb\u4e2d\101')", "a\tb中A"}});
}

TEST_CASE("doubles print in the fewest digits") {
  check_constants({{"1e3", "1000.0"},
                   {"1e-7", "0.0000001"},
                   {"9e-8", "9.0E-8"},
                   {"1e21", "1.0E21"},
                   {"1.25e20", "125000000000000000000.0"},
                   {"1 / 3", "0.3333333333333333"},
                   {"-0e0", "-0.0"},
                   {"1e308 * 10", "Infinity"},
                   {"cast(0.1 as float)", "0.1"}});
}

TEST_CASE("functions of numbers") {
  check_constants({{"round(2.5)", "3"},
                   {"round(-2.5e0)", "-3.0"},
                   {"bround(2.5)", "2"},
                   {"round(1.005e0, 2)", "1.01"},
                   {"round(1250, -2)", "1300"},
                   {"floor(-1.5)", "-2"},
                   {"ceiling(1.2e0)", "2"},
                   {"abs(-1.5)", "1.5"},
                   {"sqrt(-1)", "NULL"},
                   {"ln(0)", "NULL"},
                   {"power(2, 10)", "1024.0"},
                   {"log(2, 8)", "3.0"},
                   {"sign(-3)", "-1.0"},
                   {"cast('12.9' as int)", "12"},
                   {"cast(' 12' as int)", "NULL"},
                   {"cast(3000000000 as int)", "NULL"},
                   {"cast('1.005' as decimal(4,2))", "1.01"},
                   {"cast(100 as decimal(4,2))", "NULL"},
                   {"cast('1.5d' as double)", "1.5"},
                   {"cast('inf' as double)", "NULL"}});
}

TEST_CASE("functions of text count characters") {
  check_constants({{"substr('山西省太原市', 2, 2)", "西省"},
                   {"substr('abc', -2)", "bc"},
                   {"substr('abc', -4)", ""},
                   {"substr('abc', 0, 1)", "a"},
                   {"substr('ab中cdefghijk文z', 12, 2)", "k文"},
                   {"length('a中😀')", "3"},
                   {"upper('éa中ß')", "ÉA中SS"},
                   {"instr('中文abc', 'b')", "4"},
                   {"lpad('中', 4, 'ab')", "aba中"},
                   {"rpad('abc', 2, 'x')", "ab"},
                   {"replace('aaa', 'aa', 'b')", "ba"},
                   {"replace('ab', '', '-')", "-a-b-"},
                   {"concat('a', null)", "NULL"},
                   {"concat_ws('-', 'a', null, split('b,c', ','))", "a-b-c"},
                   {"translate('１２x', '１２x', '12')", "12"},
                   {"reverse('a中b')", "b中a"},
                   {"initcap('hello WORLD')", "Hello World"},
                   {"substring_index('a.b.c', '.', -2)", "b.c"},
                   {"parse_url('http://u@a.cn:80/p?kk=0&k=1#r', 'HOST')", "a.cn"},
                   {"parse_url('http://a.cn/p?kk=0&k=1#r', 'QUERY', 'k')", "1"},
                   {"parse_url('a.cn/p', 'HOST')", "NULL"}});
}

TEST_CASE("patterns") {
  check_constants({{"'a中c' like 'a_c'", "true"},
                   {"'abb' like '%ab_b'", "false"},
                   {"'a' like 'a%a'", "false"},
                   {R"('5%' like '_\%')", "true"},
                   {"'xaxbx' like '%a%b_'", "true"},
                   {R"('中' rlike '^[\\u4e00-\\u9fa5]$')", "true"},
                   {"regexp_extract('a12', '([0-9]+)')", "12"},
                   {"regexp_extract('a', '(b)', 1)", ""},
                   {"regexp_replace('ab', '(a)(b)', '$2$1')", "ba"},
                   {"regexp_replace('baac', 'a*', '-')", "-b--c-"},
                   {"split('a,,b,', ',')", R"(["a","","b",""])"},
                   {"split('a|b', '[|]')[1]", "b"},
                   {"split('a', ',')[1]", "NULL"},
                   {"size(split('', ','))", "1"},
                   {"sort_array(array(10, 9))", "[9,10]"},
                   {"array_contains(array(1, 2), 2)", "true"}});
}

TEST_CASE("patterns that are found without RE2 match as they do with it") {
  const std::vector<std::string> cells{"", "id=12&id=", "id=x id=7", "a中 1-2", "//a/b", "]^-"};
  for (const std::string pattern :
       {R"(id=(\\d+))", "id=([0-9]*)", "([^0-9])", R"((\\s+))", "//([^/]+)", "([a-z]*)", R"(([\\]^-]))"}) {
    for (const char* rest : {"', '<$1>')", "', '')"}) {
      CHECK(over(cells, "regexp_replace(x, '" + pattern + rest) ==
            over(cells, "regexp_replace(x, '(?:" + pattern + ")" + rest));
    }
  }
}

TEST_CASE("numbers read four at a time are those read one at a time") {
  for (const char* cell : {"0", "-7", "12345678", "-1234567.12345678", "12345678.5", "1.123456789", "5.", "-.5", "-",
                           ".", "1.2.3", "1-2", "1.5x", "", "-0.0", "0.00000001", "1234567.", "1 ", "1.5é"}) {
    for (const LogicalType type : {kUntypedTextType, kDoubleType}) {
      const std::string one = over({cell}, "-x", type);
      INFO(std::string(cell));
      CHECK(over(std::vector<std::string>(8, cell), "-x", type) + " " ==
            repeated(one + " ", mentions(one, "column") ? 1 : 8));
    }
  }
}

TEST_CASE("the calendar counts every day once") {
  CivilDate expected{0, 1, 1};
  int64_t second = kFirstSecond;
  for (; expected.year < 801; second += kSecondsPerDay) {
    const CivilDate date = civil_date(second);
    if (date.year != expected.year || date.month != expected.month || date.day != expected.day ||
        midnight(date) != second)
      break;
    if (++expected.day > days_in_month(date.year, date.month))
      expected = {date.year + date.month / 12, date.month % 12 + 1, 1};
  }
  CHECK(expected.year == 801);
  CHECK(midnight({9999, 12, 31}) + kSecondsPerDay - 1 == kLastSecond);
}

TEST_CASE("dates") {
  check_constants({{"to_date('2014年12月9日 3点')", "2014-12-09"},
                   {"hour('2014-12-06 02')", "2"},
                   {"minute('10:31:00')", "31"},
                   {"datediff('2016-03-01', '2016/2/28 23:59')", "2"},
                   {"date_sub(20150101, 1)", "2014-12-31"},
                   {"weekofyear('2021-01-03')", "53"},
                   {"dayofweek('2021-01-03')", "1"},
                   {"add_months('2021-02-28', 1)", "2021-03-31"},
                   {"months_between('1997-02-28 10:30:00', '1996-10-30')", "3.94959677"},
                   {"trunc('2015-03-17', 'MM')", "2015-03-01"},
                   {"from_unixtime(-1)", "1969-12-31 23:59:59"},
                   {"unix_timestamp('1970-01-01T08:00:01+08:00')", "1"},
                   {"unix_timestamp('2/Jan/1970', 'dd/MMM/yyyy')", "86400"},
                   {"date_format('2015-04-08 13:05:00.25', 'EEE yy年M月 hh:mm a SSS')", "Wed 15年4月 01:05 PM 250"},
                   {"from_utc_timestamp('2020-01-01 20:00:00.5', 'GMT+8')", "2020-01-02 04:00:00.5"},
                   {"timestamp '2020-01-31 10:00:00' + interval 1 month", "2020-02-29 10:00:00"},
                   {"cast('2014-02-30' as date)", "NULL"},
                   {"extract(year from date '2014-12-09')", "2014"}});
}

TEST_CASE("the other side decides how an undeclared cell compares") {
  CHECK(over({"7", "007", " 7.0 ", "0.7e1", "", "\\N"}, "x = 7") == "true true true true NULL NULL");
  CHECK(over({"7", "007", "", "\\N"}, "x != '7'") == "false true true NULL");
  CHECK(over({"2014/12/9", "20141211"}, "x < '2014-12-10'") == "true false");
  CHECK(over({"2014/12/9"}, "x < '2014-12-10'", kStringType) == "false");
  CHECK(over({"1", "1.50", "2e0", "3", ""}, "x in (1.5, 2, 4)") == "false true true false NULL");
  CHECK(over({"", "\\N"}, "x is null", kStringType) == "false true");
  CHECK(over({"", "a"}, "coalesce(x, 'none')") == "none a");
}

TEST_CASE("a result does not depend on the other values of its batch") {
  for (const char* neighbour : {"1", "0.000001", "1e0", "123456789012345678901234567890"}) {
    CHECK(over({"2.50", neighbour}, "x * 2 + 1").substr(0, 2) == "6 ");
    CHECK(over({"-2.45", neighbour}, "round(x, 1)").substr(0, 5) == "-2.5 ");
  }
}

TEST_CASE("earlier operands guard later ones") {
  CHECK(over({"n/a", "6"}, "x != 'n/a' and x > 5") == "false true");
  CHECK(over({"n/a", "6"}, "x = 'n/a' or x > 7") == "true false");
  CHECK(over({"n/a", "6"}, "if(x = 'n/a', 0, x) + 1") == "1 7");
  CHECK(mentions(over({"6", "n/a"}, "x > 5"), "column 'x': 'n/a' is not a number"));
}

TEST_CASE("an ambiguous spelling is a fault that names its cause") {
  CHECK(mentions(over({"1,234"}, "x + 1"), "--decimal-comma"));
  CHECK(mentions(over({"12%"}, "x + 1"), "percent"));
  CHECK(mentions(over({"¥5"}, "x + 1"), "currency"));
  CHECK(mentions(over({"１２"}, "x + 1"), "full-width"));
  CHECK(mentions(over({"09/12/2014"}, "year(x)"), "year first"));
  CHECK(mentions(over({"2014-02-30"}, "year(x)"), "no such day"));
  CHECK(mentions(over({"1401011200"}, "year(x)"), "from_unixtime"));
  CHECK(mentions(over({repeated("9", 38)}, "x + 1"), "38 digits"));
  CHECK(mentions(over({"a"}, "lpad(x, 100000000, 'b')"), "64 MB"));
}

TEST_CASE("a bad expression is shown with its place") {
  CHECK(over({""}, "'中' + lenght(x)") ==
        "no function 'lenght'; did you mean 'length'?\n  '中' + lenght(x)\n         ^^^^^^^^^");
  CHECK(mentions(over({""}, "substr(x)"), "substr(text, start[, length])"));
  CHECK(mentions(over({""}, "x = 'a"), "never closed"));
  CHECK(mentions(over({""}, "x rlike '('"), "not a regular expression"));
}

TEST_CASE("nesting is limited, but a flat chain is not") {
  CHECK(over({"1"}, repeated("abs(", 1000) + "x" + repeated(")", 1000)) == "1");
  CHECK(mentions(over({"1"}, repeated("(", 1001) + "x" + repeated(")", 1001)), "nested"));
  CHECK(mentions(over({"1"}, "x" + repeated(" is null", 5000)), "nested"));
  const std::vector<std::string> cells(100, "2");
  CHECK(over(cells, "x" + repeated(" + x", 19'999)) + " " == repeated("40000 ", 100));
  CHECK(over(cells, repeated("x = 1 or ", 20'000) + "x = 2") + " " == repeated("true ", 100));
}

TEST_CASE("a partition is ruled out only by what is known of it") {
  const auto may_match = [](const char* condition, std::string_view year) {
    const BoundColumns columns = create_columns({{"year"}, {"temp"}});
    ExpressionBuilder builder;
    const ExpressionPtr bound = ColumnBinder(builder, columns, condition).bind(parse_items(condition).at(0).syntax);
    return PartitionPruner(bound, {columns[0]})({&year, 1});
  };
  CHECK_FALSE(may_match("year = 2022 and temp > 0", "2021"));
  CHECK_FALSE(may_match("not (year = 2021 or temp > 0)", "2021"));
  CHECK_FALSE(may_match("year != 2022", "\\N"));
  CHECK(may_match("year = 2022 or temp > 0", "2021"));
  CHECK(may_match("year = 2022", "junk"));
}

TEST_CASE("a declared cell that is not marked as changed prints as it stands") {
  const std::vector<std::string> cells{"0",
                                       "-0",
                                       "7",
                                       "07",
                                       "+7",
                                       "-",
                                       "127",
                                       "128",
                                       "2147483648",
                                       "6.0",
                                       "6.",
                                       ".5",
                                       "1.50",
                                       "0.10",
                                       "-0.0",
                                       "0.00000001",
                                       "1234567.1",
                                       "1e3",
                                       "true",
                                       "TRUE",
                                       "2014-12-09",
                                       "2014-02-30",
                                       "2014-12-09 01:02:03",
                                       "2014-12-09T01:02:03",
                                       "ab ",
                                       "abcd"};
  for (const char* name :
       {"tinyint", "int", "bigint", "float", "double", "decimal(4,2)", "boolean", "date", "timestamp", "char(3)"}) {
    OneColumn table(parse_type(name), cells);
    const StringSpan raw = table.batch.columns[0].text;
    std::vector<uint8_t> changed(raw.size());
    mark_changed_cells(table.schema[0].type, raw, changed);
    const StringSpan printed = print_values(table.batch.get_vector(0, table.batch.rows()), table.batch.arena());
    CHECK(std::count(changed.begin(), changed.end(), 0) > 0);
    for (size_t i = 0; i < raw.size(); ++i) {
      INFO(std::string(name), " ", cells[i]);
      CHECK((changed[i] != 0 || printed[i] == raw[i]));
    }
  }
}

TEST_CASE("every function in the catalog can be called by each of its names") {
  for (const FunctionHelp& function : list_function_help()) {
    for (std::string names = std::string(function.names) + ' '; !names.empty(); names.erase(0, names.find(' ') + 1)) {
      CHECK_FALSE(mentions(over({"1"}, names.substr(0, names.find(' ')) + "(x)"), "no function"));
    }
  }
}

}  // namespace
}  // namespace hiveless
