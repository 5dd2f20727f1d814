"""Differences that docs/hive.md says are kept on purpose: both sides answer as it says."""

import json

import pytest
from hive_session import HiveError

# expression: (Hive's value, ours)
DIFFERENCES = {
    "2147483647 + 1": ("-2147483648", "2147483648"),
    "'0.1' + '0.2'": ("0.30000000000000004", "0.3"),
    "1.0 / 3": ("0.333333", "0.3333333333333333"),
    "cast(10000000 as double)": ("1.0E7", "10000000.0"),
    "day(impossible)": ("2", None),
    "day('2014/12/9')": (None, "9"),
    "unix_timestamp('1970-01-02')": (None, "86400"),
    "junk <=> 0": (None, False),
    "cast('a' as char(3))": ("a  ", "a"),
}


@pytest.fixture
def table(hive, sh):
    sh.write("t/000000_0", "2014-02-30\x01n/a\n")
    sh.write("t.hql", f"CREATE EXTERNAL TABLE t (impossible string, junk string) LOCATION '{sh.folder}/t'")
    hive.run(sh.read("t.hql"))


def our_value(sh, tool, item):
    line = sh.out(f'{tool} --schema t.hql --lenient t -a "$ITEM as v" --to jsonl', env={"ITEM": item})
    return json.loads(line, parse_int=str, parse_float=str)["v"]


def test_values(hive, sh, table):
    (theirs,) = hive.run(f"SELECT {', '.join(DIFFERENCES)} FROM t").rows
    ours = [our_value(sh, "extfields", item) for item in DIFFERENCES]
    assert dict(zip(DIFFERENCES, zip(theirs, ours, strict=True), strict=True)) == DIFFERENCES


def test_a_sum_of_junk(hive, sh, table):
    assert hive.run("SELECT sum(junk) FROM t").rows == [("0.0",)]
    assert our_value(sh, "csvgroup", "sum(junk)") is None


def test_integer_division_by_zero(hive, sh, table):
    with pytest.raises(HiveError):
        hive.run("SELECT length(junk) div 0 FROM t")
    assert our_value(sh, "extfields", "length(junk) div 0") is None
