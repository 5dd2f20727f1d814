"""Date patterns and time zones give the answers of java.text and java.time."""

import random
from datetime import UTC, datetime

ZONES = [
    *("America/New_York", "Europe/London", "Asia/Shanghai", "Australia/Lord_Howe", "Asia/Kathmandu", "US/Pacific"),
    *("America/Sao_Paulo", "PST", "CST", "IST", "CTT", "JST", "EST", "AET", "GMT+8", "-03:30"),
]
PATTERNS = [
    *("yyyy-MM-dd HH:mm:ss", "yyyy D", "YYYY-ww-u", "YYYY w", "yyyy w EEE", "yyyy-MM W u", "yyyy-MM W", "yyyy-MM F E"),
    *("yyyy-MM F", "yyyy-MM EEEE", "EEE MMM dd hh:mm:ss a z yyyy", "yyyy-MM-dd u", "yyyy-MM-dd w u", "G yyyyMMddkkmmZ"),
]


def make_times(count):
    rng = random.Random(10)
    return [rng.randrange(4_000_000_000) for _ in range(count)]


def test_patterns_print_and_parse(ask_java, evaluate):
    times = make_times(200)
    texts = ask_java([("simple_format", time, pattern) for pattern in PATTERNS for time in times])
    pairs = list(zip(texts, [pattern for pattern in PATTERNS for _ in times], strict=True))
    parsed = ask_java([("simple_parse", text, pattern) for text, pattern in pairs])
    for index, pattern in enumerate(PATTERNS):
        part = slice(index * len(times), (index + 1) * len(times))
        expressions = [f"from_unixtime(a, '{pattern}')", f"unix_timestamp(b, '{pattern}')"]
        actual = evaluate(expressions, list(zip(times, texts[part], strict=True)))
        assert actual == [list(pair) for pair in zip(texts[part], parsed[part], strict=True)], pattern


def test_zone_offsets(ask_java, evaluate):
    # Every half hour of the days on which American, European and Australian clocks change, and far years.
    days = [(2021, 3, 14), (2021, 11, 7), (2045, 3, 26), (2045, 10, 29), (2045, 4, 2), (9021, 3, 11)]
    times = [int(datetime(*day, tzinfo=UTC).timestamp()) + 1800 * step for day in days for step in range(24)]
    times += make_times(200) + [50 * time for time in make_times(50)]
    cases = [(time, zone) for zone in ZONES for time in times]
    answers = ask_java([(operation, *case) for case in cases for operation in ("from_utc", "to_utc")])
    expressions = [f"unix_timestamp({name}_utc_timestamp(from_unixtime(a), b))" for name in ("from", "to")]
    actual = evaluate(expressions, cases)
    assert [case for index, case in enumerate(cases) if actual[index] != answers[2 * index : 2 * index + 2]] == []


def test_date_time_formatter_patterns(ask_java, evaluate):
    times = [
        datetime.fromtimestamp(time, UTC).replace(tzinfo=None, microsecond=time % 10**6) for time in make_times(50)
    ]
    patterns = ["uuuu-MM-dd HH:mm:ss.SSSSS n", "G yy Q QQQ QQQQ MMM MMMMM w W e E EEEE a", "Z ZZZZ X XXX xx O VV [D]"]
    cases = [(pattern, zone) for pattern in patterns for zone in ("UTC", "Asia/Kolkata", "America/New_York")]
    expected = ask_java([("format", time.isoformat(), *case) for time in times for case in cases])
    actual = evaluate([f"format_datetime(a, '{pattern}', '{zone}')" for pattern, zone in cases], [(t,) for t in times])
    assert [text for row in actual for text in row] == expected
