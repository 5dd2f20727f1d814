"""Operators give the same bytes in one process as in a pipe of the tools, at any thread count and memory limit."""

import shlex
from random import Random

import pytest

from support.shell import FUSED_STEPS
from support.tables import SEEDS, assert_same, settings, to_csv

TYPES = "--types 's string, n int, price decimal(6,2)'"
JOIN_KINDS = ["inner", "left", "right", "outer", "semi", "anti"]


def make_step(random: Random, index: int) -> tuple[str, str]:
    """Returns a step for fused_steps and the equivalent tool. Every step keeps the columns k, s, n and price."""
    name = f"c{index}"
    kind = random.choice(["filter", "extend", "limit", "sort", "group", "top", "dedupe", "join", "join"])
    if kind == "filter":
        condition = random.choice(["s != 'a'", "k != 'b'", "n % 3 = 0 or price > 2", "s is not null", "k = ''"])
        return f"filter;{condition}", shlex.join(["csvfilter", condition])
    if kind == "extend":
        items = random.choice(["n / 3 as {}", "n > 4 as {}", "row_number() as {}", "nullif(k, 'a') as k", "n * 2 as n"])
        return f"extend;{items.format(name)}", shlex.join(["extfields", "-a", items.format(name)])
    if kind == "limit":
        count = random.choice([1, 40, 900])
        return f"limit;{count}", f"csvcat -n {count}"
    if kind == "sort":
        order = random.choice(["s", "k desc, n", "price desc, s"])
        return f"sort;{order}", shlex.join(["csvorder", "--by", order])
    if kind == "group":
        keys, items = random.choice(
            [
                ("k,n", "max(s) as s, sum(price) as price"),
                ("s,price", "min(k) as k, count(distinct n) as n"),
                ("k,s,n,price", f"avg(n) as {name}, collect_set(s) as {name}s"),
            ]
        )
        return f"group;{keys};{items}", shlex.join(["csvgroup", "-g", keys, "-a", items])
    if kind == "top":
        keys = random.choice(["k", "s,n"])
        return f"top;3;price;{keys};{name}", f"csvtopn -n 3 --by price -g {keys} --rank {name}"
    if kind == "dedupe":
        keys, kept, count = random.choice([("k,s,n", "first", ""), ("s,price", "last", ""), ("k,n", "first", name)])
        return f"dedupe;{keys};{kept};{count}", f"dedupe -k {keys} --keep {kept}" + (f" --count {count}" * bool(count))
    join_kind = random.choice(JOIN_KINDS)
    key = random.choice(["k,key", "s,key", "n,number"])
    condition = random.choice(["", "left.n > right.number"])
    tool = ["csvjoin", "-c", key, "-", "right.csv"] + [f"--{join_kind}"] * (join_kind != "inner")
    return f"{join_kind};right.csv;{key};{condition}", shlex.join(tool + ["--where", condition] * bool(condition))


def write_inputs(sh, random: Random) -> None:
    texts = ["a", "b", "", "\\N", "x,y", "天", 'q"', *(f"t{number}" for number in range(random.choice([3, 200])))]
    numbers = ["", "\\N", "07", *map(str, range(12))]
    prices = ["", "1.5", "2", "-0.25", "1000.10"]
    left = [[random.choice(values) for values in (texts, texts, numbers, prices)] for _ in range(1200)]
    right = [[random.choice(values) for values in (texts, numbers, texts)] for _ in range(20)]
    sh.write("left.csv", to_csv([["k", "s", "n", "price"], *left]))
    sh.write("right.csv", to_csv([["key", "number", "w"], *right]))


@pytest.mark.parametrize("seed", range(12 * len(SEEDS)))
def test_fused_steps_equal_a_pipe(sh, seed):
    random = Random(seed)
    write_inputs(sh, random)
    steps = [make_step(random, index) for index in range(random.choice([2, 3]))]
    pipe = " | ".join([f"csvcat {TYPES} left.csv", *(tool for _, tool in steps)])
    expected = sh.out(pipe)
    assert expected.count("\n") >= 1
    arguments = " ".join(f"--step {shlex.quote(step)}" for step, _ in steps)
    for options, environment in settings(random):
        fused = sh.out(f"{FUSED_STEPS} {TYPES} {arguments} {options} left.csv", env=environment)
        assert_same(fused, expected, f"{pipe} with {options} {environment}")
    options, environment = settings(random)[-1]
    assert_same(sh.out(pipe.replace(" | ", f" {options} | ") + f" {options}", env=environment), expected, pipe)
