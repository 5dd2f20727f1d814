"""Seeded random HiveQL over a table of declared and dirty cells.

The grammar is typed, so that Hive accepts every expression. It stays clear of the differences that docs/hive.md lists,
which test_hive_differences.py pins one by one: numbers are too small to wrap, fractions are multiples of 1/8 so that
doubles and decimals agree, and decimals are not divided.
"""

import re
from random import Random

NULL = r"\N"

INTS = ["0", "1", "2", "3", "4", "-1", "-7", "7", "12", "25", "100", "-99"]
DIRTY_INTS = ["", "abc", "007", "+7", "12.5", "-12.9", "6.0", " 12", "1e3", "2147483648", "-", NULL]
FRACTIONS = ["0", "1", "0.5", "-0.5", "2.5", "-2.5", "3.25", "-7.75", "12", "100.125", "4.0"]
DIRTY_FRACTIONS = ["", "n/a", " 12", "1e2", "+1.5", ".5", "12.", "1,5", NULL]
WORDS = [
    "a",
    "abc",
    "ABC",
    "ab",
    "b",
    "a b",
    "a,b,c",
    "a,,b,",
    "北京",
    "北京市",
    "天气 预报",
    "a%b",
    "a_b",
    "x1y22z",
    "é",
]
DIRTY_WORDS = ["", " ", "  ab ", '"quoted', r"D:\new", "NULL", "12", NULL]
DAYS = ["2014-12-09", "2014-12-10", "2014-12-11", "2014-12-31", "2012-02-29", "2000-01-01", "1970-01-01", "1999-07-04"]
DIRTY_DAYS = ["", "yesterday", NULL]
TIMES = ["2014-12-10 00:00:00", "2014-12-10 23:59:59", "2011-12-30 08:05:09", "1999-12-31 12:30:00"]
URLS = [
    "http://www.sogou.com/web?query=天气&page=2#top",
    "https://user:pw@example.org:8443/a/b.html?page=&k=v",
    "ftp://example.org",
    "http://example.org/?k=1&k=2",
]

# name: (declared type, clean cells, dirty cells)
COLUMNS = {
    "k": ("string", ["a", "b", "北京"], ["", NULL]),
    "i": ("int", INTS, DIRTY_INTS),
    "j": ("int", INTS, DIRTY_INTS),
    "big": ("bigint", ["0", "8960", "-5", "2147483648", "110101199003070011"], ["8960.0", "", "x", NULL]),
    "x": ("double", FRACTIONS, DIRTY_FRACTIONS),
    "y": ("double", FRACTIONS, DIRTY_FRACTIONS),
    "m": ("decimal(10,2)", ["0", "0.1", "0.2", "19.99", "-3.05", "2.5", "100"], ["1.005", "", "abc", "1e2", NULL]),
    "s": ("string", WORDS, DIRTY_WORDS),
    "t": ("string", WORDS, DIRTY_WORDS),
    "n": ("string", INTS + FRACTIONS, ["", "n/a", "007", " 12 ", "2.5e1", NULL]),
    "d": ("date", DAYS, [*DIRTY_DAYS, "2014-1-2", "2014-13-01"]),
    "e": ("string", DAYS + TIMES, DIRTY_DAYS),
    "ts": ("timestamp", TIMES, DIRTY_DAYS),
    "f": ("boolean", ["true", "false"], ["TRUE", "False", "yes", "", NULL]),
    "url": ("string", URLS, ["", "no url", NULL]),
}

# Words that stand alone in a rule, at any depth.
TOKENS = {
    "i": ["i", "j", "i", "j", "0", "1", "2", "7", "-3", "12"],
    "small": ["0", "1", "2", "3", "5", "-1", "-2"],
    "count": ["0", "1", "2", "4", "9"],
    "divisor": ["1", "2", "3", "-4", "7"],
    "x": ["x", "y", "x", "y", "2e0", "-1.5e0"],
    "m": ["m", "m", "0.1", "2.5", "-19.99"],
    "s": ["s", "t", "k", "s", "t", "'a'", "'b'", "'ab'", "''", "'北京'", '" "', r"'it\'s'"],
    "pad": ["'0'", "'xy'", "'京'"],
    "needle": ["'a'", "'b'", "'ab'", "','", "'京'", "' '"],
    "day": ["'2014-12-10'", "'2014-12-11'", "'2000-01-01'", "'2012-02-29'"],
    "d": ["d", "d", "cast('2014-12-10' as date)"],
    "when": ["d", "e", "ts", "'2014-12-10 08:30:15'"],
    "time": ["ts", "'2011-12-30 23:05:09'"],
    "compare": ["=", "==", "!=", "<>", "<", "<=", ">", ">=", "<=>"],
    # Where Hive converts an operand of <=> and gets NULL, it answers NULL.
    "order": ["=", "!=", "<", "<=", ">", ">="],
    "not": ["", "not "],
    "like": ["'a%'", "'%b'", "'%京%'", "'_'", "'a_b'", r"'a\_b'", r"'a\%b'", "'%'", "'北_'", "'a.c'", "''"],
    "regex": ["'^a'", "'b$'", "'[0-9]+'", r"'\\d\\d'", "'a|京'", "'^.{2}$'", r"'\\s'", "'(?i)abc'", "'[^a-z]'"],
    "format": [
        "'yyyy-MM-dd'",
        "'yyyyMMdd'",
        "'yyyy/M/d H:m:s'",
        "'HH:mm:ss'",
        "'yyyy年MM月'",
        "'yy-MM'",
        "'EEE MMM d'",
    ],
    "part": ["'HOST'", "'PATH'", "'QUERY'", "'REF'", "'PROTOCOL'", "'FILE'", "'AUTHORITY'", "'USERINFO'"],
}

# kind: (the token that ends the recursion, rules)
KINDS = {
    "int": (
        "{i}",
        [
            *("{int} + {int}", "{int} - {int}", "{int} - ({int})", "{i} * {i}", "-({int})", "{int} % {i}"),
            *("(({int}) div {divisor})", "pmod({int}, {i})", "abs({int})", "round({int})", "round({int}, -1)"),
            *("floor({double})", "ceil({double})", "cast(floor({decimal}) as int)", "cast(ceil({decimal}) as int)"),
            *("cast({double} as int)", "cast({decimal} as bigint)", "cast(n as int)", "cast({bool} as int)"),
            *("length({text})", "instr({text}, {needle})", "big % 1000", "(big - 1 - big)"),
            # Hive 2.3's nullif fails on a bare column.
            "nullif({int} + 0, {i} + 0)",
            *("year({when})", "month({when})", "day({when})", "hour({time})", "minute({time})", "second({time})"),
            *("datediff({when}, {date})", "datediff({date}, {day})", "unix_timestamp({time}) % 100000"),
            *("unix_timestamp(e, 'yyyy-MM-dd') % 100000", "unix_timestamp(d) % 100000"),
        ],
    ),
    "double": (
        "{x}",
        [
            *("{double} + {double}", "{double} - {int}", "{x} * {x}", "{i} * {x}", "-({double})", "({double}) / 4"),
            *("({int}) / 8", "({x} % 2)", "abs({double})", "round({double})", "round({double}, {small})"),
            *("pow({x}, 2)", "cast({int} as double)", "cast(n as double)", "(n + {x})", "(n * {x})", "pmod({x}, 3)"),
        ],
    ),
    # Results that are rounded, so nothing is computed from them.
    "inexact": (
        "{x}",
        [
            *("({double}) / ({double})", "({int}) / ({int})", "n / {i}", "sqrt({double})", "sqrt({int})", "n + {int}"),
            *("ln({double})", "ln({decimal})", "pow(abs({x}) + 1, {small})", "pow(2, {x})", "{decimal} + {double}"),
        ],
    ),
    "decimal": (
        "{m}",
        [
            *("{decimal} + {decimal}", "{decimal} - {i}", "{m} * {m}", "{m} * {i}", "-({decimal})", "abs({decimal})"),
            *(
                "round({decimal}, 1)",
                "round({decimal})",
                "cast({double} as decimal(12,1))",
                "cast({i} as decimal(4,2))",
            ),
        ],
    ),
    "text": (
        "{s}",
        [
            *("substr({text}, {small})", "substr({text}, {small}, {small})", "substr({text}, {i}, {i})"),
            *("trim({text})", "ltrim({text})", "rtrim({text})", "lower({text})", "upper({text})"),
            *("concat({text}, {text})", "concat({text}, '-', {int})", "concat_ws('|', {text}, {text}, {text})"),
            *("concat_ws({s}, {text}, {text})", "lpad({text}, {count}, {pad})", "rpad({text}, {count}, {pad})"),
            *("replace({text}, {needle}, {s})", "split({text}, {needle})[{count}]", "split({text}, '[0-9]+')[1]"),
            *("regexp_extract({text}, '([a-z]+)([0-9]*)', 1)", "regexp_extract({text}, {regex}, 0)"),
            *("regexp_replace({text}, {regex}, {pad})", "regexp_replace({text}, '(a)(b)', '$2$1')"),
            "nullif(concat({text}), concat({s}))",
            *("parse_url(url, {part})", "parse_url(url, 'QUERY', 'page')", "parse_url(url, 'QUERY', 'k')"),
            *("cast({int} as string)", "cast({date} as string)", "cast(x as string)", "cast(ts as string)"),
            *("date_format({when}, {format})", "from_unixtime({i} * 1000003)", "from_unixtime({i} * 86399, {format})"),
        ],
    ),
    "date": (
        "{d}",
        ["to_date({when})", "date_add({when}, {i})", "date_add({date}, {small})", "cast(ts as date)"],
    ),
    "bool": (
        "f",
        [
            *("({bool} and {bool})", "({bool} or {bool})", "({bool} or {bool} and {bool})", "(not {bool})"),
            *("({int} {compare} {int})", "({double} {compare} {double})", "({double} {order} {int})"),
            *("({decimal} {compare} {decimal})", "({decimal} {order} {int})", "({text} {compare} {text})"),
            *("(n {order} {small})", "(n {order} {x})", "(i {compare} '4')", "(big {compare} 110101199003070012)"),
            *("({date} {compare} {day})", "({date} {compare} {date})", "(ts {compare} '2014-12-10 00:00:00')"),
            *(
                "(({int}) is {not}null)",
                "(({text}) is {not}null)",
                "(({double}) is {not}null)",
                "({date} is {not}null)",
            ),
            *("({int} {not}in (1, 2, 7, -1))", "({text} {not}in ('a', '北京', ''))", "(i {not}in (1, null))"),
            *("({int} {not}between {small} and 12)", "({double} {not}between -1 and {count})"),
            *("({text} {not}between 'a' and 'b')", "({text} {not}like {like})", "({text} {not}rlike {regex})"),
            *("cast({int} as boolean)", "({bool} = {bool})"),
        ],
    ),
}

# Rules that hold for every kind; {same} is the kind asked for.
CHOICES = [
    *("if({bool}, {same}, {same})", "if({bool}, {same}, null)", "coalesce({same}, {same}, {same})"),
    *("nvl({same}, {same})", "greatest({same}, {same})", "least({same}, {same}, {same})"),
    *("case when {bool} then {same} when {bool} then {same} end", "case {i} when 1 then {same} else {same} end"),
]

AGGREGATES = [
    *("count(*)", "count({int})", "count({text})", "count({bool})", "count(distinct {int})", "count(distinct {text})"),
    *("count(distinct {i}, s)", "sum({int})", "sum({double})", "sum({decimal})", "sum(if({bool}, 1, 0)) / count(*)"),
    *("avg({int})", "avg({double})", "avg(n)", "min({int})", "max({int})", "min({double})", "max({decimal})"),
    *("min({text})", "max({text})", "min({date})", "max(ts)", "max({int}) - min({int})", "round(avg({int}) + 1e-9, 2)"),
    *("stddev_pop({double})", "stddev_samp({int})", "var_pop({int})", "var_samp({double})"),
    *("percentile({int}, 0.5)", "percentile({int}, 0.9)", "collect_set({text})", "collect_list({int})"),
]


def expand(rule: str, random: Random, depth: int) -> str:
    def fill(match: re.Match[str]) -> str:
        name = match[1]
        return random.choice(TOKENS[name]) if name in TOKENS else expression(name, random, depth)

    return re.sub(r"\{([a-z]+)\}", fill, rule)


def expression(kind: str, random: Random, depth: int) -> str:
    leaf, rules = KINDS[kind]
    if depth == 0:
        return expand(leaf, random, 0)
    rule = random.choice(CHOICES).replace("{same}", f"{{{kind}}}") if random.random() < 0.2 else random.choice(rules)
    return expand(rule, random, random.randrange(depth))


def table_rows(random: Random, count: int, dirt: float) -> list[list[str]]:
    """Rows of an id and COLUMNS, in which the share `dirt` of cells is dirty."""
    return [
        [str(row), *(random.choice(dirty if random.random() < dirt else clean) for _, clean, dirty in COLUMNS.values())]
        for row in range(1, count + 1)
    ]
