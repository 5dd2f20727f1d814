"""Each operator against a naive model, at any -j, --memory and chunk size."""

import json
from collections import defaultdict
from decimal import Decimal
from random import Random

import pytest

from support.tables import SEEDS, assert_same, awkward_text, settings, to_csv

HEADER = ["id", "k", "g", "n", "text"]
ID, K, G, N, TEXT = range(5)


def random_rows(random, count=1500):
    """Keys are few or nearly unique, short or long, and one of them may hold half the rows."""
    keys = [random.choice(["", "0", "键", "long-" * 5]) + str(n) for n in range(random.choice([8, 300, 5000]))]
    keys += ["", 'q"', "a,b"]
    hot_share = random.choice([0, 0.5])
    return [
        [
            str(number),
            keys[0] if random.random() < hot_share else random.choice(keys),
            random.choice(["", "x", "y", "xy"]),
            random.choice(["", str(random.randint(-5, 5)), str(random.randint(-(10**19), 10**19))]),
            awkward_text(random).replace("N", "n") if number % 2 else "",
        ]
        for number in range(count)
    ]


def grouped(rows, *columns):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[column] for column in columns)].append(row)
    return groups


def by_number(row):
    return (row[N] != "", int(row[N] or 0))


def by_id(row):
    return int(row[ID])


@pytest.fixture(params=SEEDS)
def random(request):
    return Random(request.node.name)


@pytest.fixture
def rows(sh, random):
    table = random_rows(random)
    sh.write("t.csv", to_csv([HEADER, *table]))
    return table


@pytest.fixture
def check(sh, random):
    def check_command(command, header, expected):
        text = to_csv([header, *expected])
        for options, env in settings(random):
            assert_same(sh.out(f"{command} {options}", env=env), text, f"{env} {command} {options}")

    return check_command


def test_filter(rows, check):
    kept = [row for row in rows if (row[N] and int(row[N]) > 2) or (row[G] == "x" and "," in row[TEXT])]
    check("csvfilter \"n > 2 or g = 'x' and text like '%,%'\" t.csv", HEADER, kept)


def test_extend(rows, check):
    expected = [[*row[:N], row[N] and str(int(row[N]) * 3 - 1), row[TEXT], str(by_id(row) + 1)] for row in rows]
    check("extfields -a 'n * 3 - 1 as n, row_number() as line' t.csv", [*HEADER, "line"], expected)


def test_limit_and_select(rows, check, random):
    limit = random.randrange(len(rows))
    check(f"csvcat -n {limit} -s text,k t.csv", ["text", "k"], [[row[TEXT], row[K]] for row in rows[:limit]])


@pytest.mark.parametrize("key", [[K], [G, K], []], ids=str)
def test_group(rows, check, key):
    expected = []
    for values, members in grouped(rows, *key).items():
        numbers = [int(row[N]) for row in members if row[N]]
        totals = [str(total(numbers)) if numbers else "" for total in (sum, min, max)]
        distinct = {row[TEXT] for row in members} - {""}
        letters = [row[G] for row in members if row[G]]
        lists = [json.dumps(each, separators=(",", ":")) for each in (letters, list(dict.fromkeys(letters)))]
        expected.append([*values, str(len(members)), *totals, str(len(distinct)), *lists])
    names = [HEADER[column] for column in key]
    items = """count(*) as a, sum(n) as b, min(n) as c, max(n) as d, count(distinct text) as e,
        collect_list(g) as f, collect_set(g) as h"""
    groups = f"-g {','.join(names)}" if key else ""
    check(f"csvgroup {groups} -a '{items}' t.csv", [*names, *"abcdefh"], expected)


def test_decimal_sums_are_exact(sh, check, random):
    rows = [[str(random.randrange(200)), f"{random.randint(-(10**9), 10**9) / 1000:.3f}"] for _ in range(2000)]
    sh.write("t.csv", to_csv([["k", "v"], *rows]))
    expected = [
        [key, str(int(sum(Decimal(v) for _, v in members) * 1000))] for (key,), members in grouped(rows, 0).items()
    ]
    check("csvgroup -g k -a 'cast(sum(v) * 1000 as bigint) as s' t.csv", ["k", "s"], expected)


@pytest.mark.parametrize("keep", ["first", "last", "unique", "repeated"])
def test_dedupe(rows, check, keep):
    wanted = {"unique": lambda count: count == 1, "repeated": lambda count: count > 1}.get(keep, bool)
    groups = [members for members in grouped(rows, K, G).values() if wanted(len(members))]
    expected = sorted(([*members[-1 if keep == "last" else 0], str(len(members))] for members in groups), key=by_id)
    check(f"dedupe -k k,g --keep {keep} --count times t.csv", [*HEADER, "times"], expected)
    check(f"dedupe -k k,g --keep {keep} t.csv", HEADER, [row[:-1] for row in expected])


def test_dedupe_of_whole_rows(sh, rows, check):
    sh.write("t.csv", to_csv([["g", "text"], *([row[G], row[TEXT]] for row in rows)]))
    check("dedupe t.csv", ["g", "text"], [list(key) for key in grouped(rows, G, TEXT)])


@pytest.mark.parametrize("ties", [False, True])
def test_top_n(rows, check, random, ties):
    limit = random.choice([1, 3, 400])
    expected = []
    for members in grouped(rows, K).values():
        rank, best_first = 0, sorted(members, key=by_number, reverse=True)
        for place, row in enumerate(best_first, 1):
            if not (ties and place > 1 and row[N] == best_first[place - 2][N]):
                rank = place
            if rank <= limit:
                expected.append([*row, str(rank)])
    check(f"csvtopn -n {limit} -g k --by n --rank place {'--ties' * ties} t.csv", [*HEADER, "place"], expected)


def test_order(rows, check):
    check(
        "csvorder --by 'g desc, n' t.csv",
        HEADER,
        sorted(sorted(rows, key=by_number), key=lambda row: row[G], reverse=True),
    )
    check("csvorder --by 'cast(text as string)' t.csv", HEADER, sorted(rows, key=lambda row: row[TEXT].encode()))


def joined(left, right, kind, null_safe):
    matches = grouped([row for row in right if row[K] or null_safe], K)
    if kind in ("semi", "anti"):
        return [row for row in left if ((row[K],) in matches) == (kind == "semi")]
    result = []
    for row in left:
        found = [[other[ID], other[TEXT]] for other in matches.get((row[K],), [])]
        result += [row + other for other in found or ([["", ""]] if kind in ("left", "outer") else [])]
    if kind in ("right", "outer"):
        matched = {row[K] for row in left} & {key for (key,) in matches}
        result += [["", row[K], "", "", "", row[ID], row[TEXT]] for row in right if row[K] not in matched]
    return result


@pytest.mark.parametrize("kind", ["inner", "left", "right", "outer", "semi", "anti"])
def test_join(sh, check, random, kind):
    left, right = random.sample([random_rows(random, 1500), random_rows(random, random.choice([0, 30, 900]))], 2)
    # Few rows per key on one side, or the result would be huge.
    left = [row for members in grouped(left, K).values() for row in members[:3]]
    random.shuffle(left)
    sh.write("l.csv", to_csv([HEADER, *left]))
    sh.write("r.csv", to_csv([["id", "key", "note"], *([row[ID], row[K], row[TEXT]] for row in right)]))
    null_safe = random.random() < 0.3
    header = HEADER if kind in ("semi", "anti") else [*HEADER, "id2", "note"]
    options = f"--on 'k{'<=>' if null_safe else '='}key' {'' if kind == 'inner' else '--' + kind}"
    command = random.choice(["csvjoin {} l.csv r.csv", "cat l.csv | csvjoin {} - <(cat r.csv)"]).format(options)
    check(command, header, joined(left, right, kind, null_safe))


@pytest.mark.parametrize("kind", ["inner", "left", "right", "outer", "semi", "anti"])
@pytest.mark.parametrize("matched", [False, True])
def test_join_where_single_keys_outgrow_the_memory(sh, random, kind, matched):
    keys = ["hot", "", "warm", *map(str, range(50))]
    right = [[str(n), random.choice(keys[: 3 if n % 9 else None]), "", "", "x" * 300] for n in range(6000)]
    left_keys = [*keys[0 if matched else 1 : 30], "hot" * matched, "absent"]
    left = [[str(n), key, "", "", ""] for n, key in enumerate(random.sample(left_keys, len(left_keys)))]
    sh.write("l.csv", to_csv([HEADER, *left]))
    sh.write("r.csv", to_csv([["id", "key", "note"], *([row[ID], row[K], row[TEXT]] for row in right)]))
    header = HEADER if kind in ("semi", "anti") else [*HEADER, "id2", "note"]
    command = f"csvjoin -c k,key {'' if kind == 'inner' else '--' + kind} l.csv r.csv --memory 1K -j 3"
    assert_same(sh.out(command), to_csv([header, *joined(left, right, kind, False)]))


def test_cross_join(sh, rows, check):
    sh.write("l.csv", "side\nl\nr\n")
    check("csvjoin --cross l.csv t.csv", ["side", *HEADER], [[side, *row] for side in "lr" for row in rows])


def test_doubles_do_not_depend_on_how_rows_are_split(sh, random):
    rows = [[str(random.randrange(40)), f"{random.uniform(-9, 9)}e{random.randint(-12, 18)}"] for _ in range(2000)]
    sh.write("t.csv", to_csv([["k", "v"], *rows]))
    command = "csvgroup -g k -a 'sum(v) as a, avg(v) as b, var_samp(v) as c, percentile(v, 0.3) as d' t.csv"
    (output,) = {sh.out(f"{command} {options}", env=env) for options, env in settings(random)}
    sums = [float(sum(Decimal(v) for _, v in members)) for members in grouped(rows, 0).values()]
    assert [float(line.split(",")[1]) for line in output.splitlines()[1:]] == pytest.approx(sums, rel=1e-9)


@pytest.mark.parametrize(
    "tool",
    ["csvfilter 'n > 0'", "csvgroup -g k -a 'sum(n) as s'", "csvorder --by 'n + 1'", "csvtopn -n 1 -g k --by 'n + 1'"],
)
def test_the_earliest_error_is_reported_and_rejects_are_the_same(sh, rows, random, tool):
    bad = sorted(random.sample(range(len(rows)), 5))
    for index in bad:
        rows[index] = random.choice([[*rows[index][:N], "bad", ""], [*rows[index], "extra"]])
    sh.write("t.csv", to_csv([HEADER, *rows]))
    sh.write("clean.csv", to_csv([HEADER, *(row for index, row in enumerate(rows) if index not in bad)]))
    line = len(to_csv([HEADER, *rows[: bad[0]]]).encode().splitlines()) + 1

    failures = [sh.run(f"{tool} t.csv {options}", env=env) for options, env in settings(random)]
    ((status, message),) = {(failure.status, failure.err) for failure in failures}
    assert status == 1
    assert f"t.csv: line {line}:" in message

    clean, rejects = sh.out(f"{tool} clean.csv"), set()
    for options, env in settings(random):
        assert_same(sh.out(f"{tool} t.csv --rejects bad.csv {options}", env=env), clean)
        rejects.add(sh.read("bad.csv"))
    assert len(rejects) == 1
    assert sh.out("csvgroup bad.csv") == "count\n5\n"
