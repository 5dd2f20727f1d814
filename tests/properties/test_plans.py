"""The executor's byte-copy path, its memory budget, and joins with a condition."""

import re
import shlex
import sqlite3
from random import Random

import pytest

from support.shell import FUSED_STEPS
from support.tables import SEEDS, assert_same, settings, to_csv


def run_with_counters(sh, arguments):
    result = sh.run(f"{FUSED_STEPS} --counters {arguments}")
    assert result.status == 0, result.err
    return result.out, {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", result.err)}


@pytest.mark.parametrize(
    "steps",
    [
        ["filter;v > 3"],
        ["select;k,text"],
        ["extend;v + 1 as w", "filter;w > 3", "select;text,k"],
        ["sort;v desc"],
        ["inner;right.csv;k;"],
        ["filter;v > 3", "left;right.csv;k;", "sort;name", "select;name,k,v,text"],
        ["dedupe;k;last;"],
        ["top;2;v;k;"],
    ],
)
def test_input_fields_are_copied_and_never_encoded(sh, steps):
    sh.write("left.csv", "k,v,text\n" + "".join(f"{row % 50},{row % 7},text {row}\n" for row in range(2000)))
    sh.write("right.csv", "k,name\n" + "".join(f"{row},name {row}\n" for row in range(40)))
    output, counters = run_with_counters(sh, " ".join(f"--step {shlex.quote(step)}" for step in steps) + " left.csv")
    field_bytes = len(re.sub("[,\n]", "", output.partition("\n")[2]))
    assert field_bytes > 0
    assert counters["copied"] >= field_bytes
    assert counters["encoded"] == 0


def test_only_computed_columns_are_encoded(sh):
    sh.write("t.csv", "k,v\n" + "abc,1\n" * 100)
    _, counters = run_with_counters(sh, "--step 'extend;v + 10 as w' t.csv")
    assert (counters["copied"], counters["encoded"]) == (len("abc,1") * 100, len("11") * 100)


@pytest.mark.plain_build
def test_three_joins_and_an_aggregation_fit_a_tenth_of_their_input(sh):
    row_count = 1_250_000
    for table in "abcd":
        program = f"""BEGIN {{ print "k,{table},{table}_text"
            for (i = 0; i < {row_count}; i++) printf "%d,%d,%0108d\\n", i * 7919 % {row_count}, 1, i }}"""
        sh.out(f"awk {shlex.quote(program)} > {table}.csv")
    limit = int(sh.out("cat ?.csv | wc -c")) // 10
    steps = " ".join(f"--step 'inner;{table}.csv;k;'" for table in "bcd")
    aggregation = "--step 'group;a_text,b_text,c_text,d_text;sum(a + b + c + d) as total'"
    result = sh.run(
        f"/usr/bin/time -q -f peak=%M {FUSED_STEPS} --counters -j 2 --memory {limit} {steps} {aggregation}"
        " -s total a.csv | uniq -c; rm ?.csv"
    )
    assert result.out.split() == ["1", "total", str(row_count), "4"], result.err
    counters = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", result.err)}
    assert counters["spilled"] > 5 * limit
    assert counters["peak"] * 1024 < limit + (64 << 20)


JOIN_QUERIES = {
    "": "select l.id, r.id from l join r on {} order by l.id, r.id",
    "--left": "select l.id, r.id from l left join r on {} order by l.id, r.id",
    "--right": "select l.id, r.id from r left join l on {} order by l.id is null, l.id, r.id",
    "--outer": """select * from (select l.id as a, r.id as b from l left join r on {0}
        union all select null, r.id from r where not exists (select 1 from l where {0})) order by a is null, a, b""",
    "--semi": "select l.id from l where exists (select 1 from r where {}) order by l.id",
    "--anti": "select l.id from l where not exists (select 1 from r where {}) order by l.id",
}


@pytest.mark.parametrize("kind", JOIN_QUERIES)
@pytest.mark.parametrize("seed", SEEDS[:2])
def test_a_join_with_a_condition_equals_sqlite(sh, kind, seed):
    random = Random(seed)
    database = sqlite3.connect(":memory:")
    for table, row_count in ("l", 400), ("r", 900):
        keys = [None, *range(60), *[7] * 20]
        rows = [(index, random.choice(keys), random.choice([None, *range(9)])) for index in range(row_count)]
        database.execute(f"create table {table} (id, k, v)")
        database.executemany(f"insert into {table} values (?, ?, ?)", rows)
        sh.write(
            f"{table}.csv",
            to_csv([["id", "k", "v"], *([str(value or 0) * (value is not None) for value in row] for row in rows)]),
        )
    rows = database.execute(JOIN_QUERIES[kind].format("l.k = r.k and l.v > r.v + 4")).fetchall()
    database.close()
    names = ["id", "id2"][: len(rows[0])]
    expected = to_csv([names, *(["" if value is None else str(value) for value in row] for row in rows)])
    for options, environment in settings(random):
        call = f"csvjoin -c k {kind} --where 'left.v > right.v + 4' -s {','.join(names)} {options} l.csv r.csv"
        assert_same(sh.out(call, env=environment), expected, call)
