"""Seeded random expressions and aggregates have the same values in Hive and in our tools."""

import json
import math
import re
from decimal import Decimal
from random import Random

import pytest
from expression_grammar import AGGREGATES, COLUMNS, KINDS, NULL, expand, expression, table_rows

ROWS = 48
EXPRESSIONS_PER_QUERY = 200
DEPTH = 3

DECLARED = "--schema cells.hql --lenient cells"


def make_table(hive, sh, random, dirt):
    """The same rows as a Hive table and, for undeclared cells, as a file with a header."""
    rows = "".join("\t".join(row) + "\n" for row in table_rows(random, ROWS, dirt))
    sh.write("cells/000000_0", rows)
    sh.write("cells.tsv", "\t".join(["id", *COLUMNS]) + "\n" + rows)
    columns = ", ".join(f"{name} {column[0]}" for name, column in COLUMNS.items())
    create = (
        f"CREATE EXTERNAL TABLE cells (id int, {columns}) "
        f"ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' LOCATION '{sh.folder}/cells'"
    )
    sh.write("cells.hql", create)
    hive.run(create)
    return rows.splitlines()


def named(items):
    return ", ".join(f"{item} as v{number}" for number, item in enumerate(items))


def our_rows(sh, command, items):
    """JSON keeps NULL apart from the empty string; numbers keep their text."""
    lines = sh.out(f'{command} -a "$ITEMS" --to jsonl', env={"ITEMS": named(items)}).splitlines()
    return [json.loads(line, parse_int=str, parse_float=str) for line in lines]


def same_value(hive_type, theirs, ours):
    if theirs is None or ours is None:
        return theirs is ours
    if hive_type.startswith("array"):
        # Hive promises no order, and its own text for results cannot tell [""] from [].
        return sorted(json.loads(theirs, parse_int=str)) == ([] if ours == [""] else sorted(ours))
    if hive_type in ("double", "float"):
        tolerance = 1e-12 if hive_type == "double" else 1e-7
        return theirs == ours or math.isclose(float(theirs), float(ours), rel_tol=tolerance, abs_tol=tolerance)
    if hive_type.startswith("char"):
        return theirs.rstrip(" ") == ours
    if hive_type.startswith("decimal"):
        return Decimal(theirs) == Decimal(ours)
    if hive_type == "timestamp":
        return theirs.removesuffix(".0") == ours
    return theirs == (json.dumps(ours) if isinstance(ours, bool) else ours)


def assert_agreement(items, types, their_rows, rows, inputs):
    """Reports each item's first difference, shortest item first, with the input cells that it uses."""
    differences = []
    for number, item in sorted(enumerate(items), key=lambda pair: len(pair[1])):
        for cells, theirs, ours in zip(inputs, their_rows, rows, strict=True):
            if not same_value(types[number], theirs[number], ours[f"v{number}"]):
                used = {
                    name: cell for name, cell in cells.items() if name == "group" or name in re.findall(r"\w+", item)
                }
                differences.append(f"{item}: Hive has {theirs[number]!r}, we have {ours[f'v{number}']!r}, for {used}")
                break
    if differences:
        pytest.fail("\n".join(differences), pytrace=False)


def check_expressions(hive, sh, items, rows, source, hive_items=None):
    answer = hive.run(f"SELECT {named(hive_items or items)} FROM cells")
    inputs = [dict(zip(["id", *COLUMNS], row.split("\t"), strict=True)) for row in rows]
    assert_agreement(items, answer.types, answer.rows, our_rows(sh, f"extfields {source}", items), inputs)


@pytest.mark.parametrize("seed", range(2))
def test_every_rule_on_dirty_cells(seed, hive, sh):
    random = Random(seed)
    rows = make_table(hive, sh, random, dirt=0.3)
    items = [expand(rule, random, 0) for _, rules in KINDS.values() for rule in rules for _ in range(2)]
    check_expressions(hive, sh, list(COLUMNS) + items, rows, DECLARED)


@pytest.mark.parametrize("seed", range(100, 115))
def test_random_expressions_on_dirty_cells(seed, hive, sh):
    random = Random(seed)
    rows = make_table(hive, sh, random, dirt=0.15)
    items = [expression(random.choice(list(KINDS)), random, DEPTH) for _ in range(EXPRESSIONS_PER_QUERY)]
    check_expressions(hive, sh, items, rows, DECLARED)


@pytest.mark.parametrize("seed", range(150, 154))
def test_random_expressions_on_undeclared_cells(seed, hive, sh):
    """With no types given, clean cells act as they do in a Hive table that declares them."""
    random = Random(seed)
    rows = make_table(hive, sh, random, dirt=0)
    items = [expression(random.choice(list(KINDS)), random, DEPTH) for _ in range(EXPRESSIONS_PER_QUERY)]
    # These two use an undeclared cell as text, which then is its own text and not its number's.
    items = [item for item in items if "cast(x as string)" not in item and "'4')" not in item]
    check_expressions(hive, sh, items, rows, "--types 'f boolean, s string, t string, k string' cells.tsv")


@pytest.mark.parametrize("seed", range(200, 203))
def test_conditions_keep_the_same_rows(seed, hive, sh):
    random = Random(seed)
    make_table(hive, sh, random, dirt=0.15)
    conditions = [expression("bool", random, DEPTH) for _ in range(60)]
    truths = hive.run(f"SELECT id, {named(conditions)} FROM cells").rows
    for number, condition in enumerate(conditions, 1):
        kept = sh.out(f'csvfilter "$WHERE" {DECLARED} -s id --to hive', env={"WHERE": condition}).split()
        assert kept == [row[0] for row in truths if row[number] == "true"], condition


@pytest.mark.parametrize("seed", range(300, 308))
def test_random_aggregates(seed, hive, sh):
    random = Random(seed)
    make_table(hive, sh, random, dirt=0.15)
    keys = [None, "k", "i", "f", "d", "i % 3", "substr(s, 1, 1)", "year(e)"][seed % 8]
    items = [keys or "0", *(expand(rule, random, random.randrange(2)) for rule in AGGREGATES * 3)]
    # Hive cannot plan the same distinct expression twice.
    items = list(dict.fromkeys(items))
    answer = hive.run(f"SELECT {named(items)} FROM cells {f'GROUP BY {keys}' if keys else ''}")
    grouping = f"-g '{keys} as grouped'" if keys else ""
    rows = our_rows(sh, f"csvgroup {DECLARED} {grouping}", items)

    def order(key):
        return (key is None, str(key).lower(), str(key))

    their_rows = sorted(answer.rows, key=lambda row: order(row[0]))
    rows.sort(key=lambda row: order(json.dumps(row["v0"]) if isinstance(row["v0"], bool) else row["v0"]))
    assert_agreement(items, answer.types, their_rows, rows, [{"group": row[0]} for row in their_rows])


def test_functions_that_hive_spells_otherwise(hive, sh):
    rows = make_table(hive, sh, Random(400), dirt=0.3)
    present = "s is not null and s != '' and i is not null"
    check_expressions(hive, sh, ["present(s, i)"], rows, DECLARED, [present])

    numbered = hive.run("SELECT id, row_number() OVER (ORDER BY id) FROM cells").rows
    assert [(row["id"], row["v0"]) for row in our_rows(sh, f"extfields {DECLARED}", ["row_number()"])] == numbered

    counted = hive.run("SELECT count(if(i > 2, 1, NULL)), count(if(f, 1, NULL)) FROM cells").rows
    ours = our_rows(sh, f"csvgroup {DECLARED}", ["count_if(i > 2)", "count_if(f)"])
    assert [tuple(row.values()) for row in ours] == counted


CELLS = [
    *("", " ", "abc", "-", "+", ".", "12.x", "0x10", "inf", " 12", "12 ", "12.5", "12.", ".5", "-12.9", "-.5", "+7"),
    *("007", "-0", "1e3", "1E-2", "127", "128", "-129", "32768", "2147483647", "2147483648", "-2147483648", "1,5"),
    *("9223372036854775807", "9223372036854775808", "1.5d", "1.5f", "NaN", "Infinity", "-Infinity", "1e400", "１２"),
    *(
        "0.005",
        "999.995",
        "-0.004",
        "true",
        "TRUE",
        "False",
        "t",
        "1",
        "0",
        "NULL",
        NULL,
        r"\\N",
        "北京市海淀区",
        "ab  ",
    ),
    *("2014-12-09", "2014-1-2", "2014-13-01", "2014-12-09 08:05:09", "2014-12-09 08:05:09.25", "2014-12", "08:05:09"),
]
READ_BY_US_ALONE = {"timestamp": ("2014-12-09", "2014-1-2"), "decimal": (" 12", "12 ")}
TYPES = ["tinyint", "smallint", "int", "bigint", "float", "double", "decimal(5,2)", "decimal", "boolean", "string"]
TYPES += ["varchar(3)", "char(3)", "date", "timestamp"]


@pytest.mark.parametrize("declared", TYPES)
def test_dirty_cells_read_as_in_hive(declared, hive, sh):
    cells = [cell for cell in CELLS if cell not in READ_BY_US_ALONE.get(declared.partition("(")[0], ())]
    sh.write("t/000000_0", "".join(cell + "\n" for cell in cells))
    create = f"CREATE EXTERNAL TABLE t (v {declared}) LOCATION '{sh.folder}/t'"
    sh.write("t.hql", create)
    hive.run(create)
    theirs = [row[0] for row in hive.run("SELECT v FROM t").rows]
    ours = [row["v0"] for row in our_rows(sh, "extfields --schema t.hql --lenient t", ["v"])]
    different = {cell: (a, b) for cell, a, b in zip(cells, theirs, ours, strict=True) if not same_value(declared, a, b)}
    assert different == {}
