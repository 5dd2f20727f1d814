"""Arithmetic, aggregates and order agree with Python's exact fractions, on numbers of every size and spelling."""

import itertools
import json
import random
import statistics
from decimal import Decimal
from fractions import Fraction

import pytest


def decimal_cell(rng, digits):
    whole = rng.randrange(10 ** rng.randint(0, digits))
    places = rng.choice([0, 0, 1, 2, digits])
    fraction = f".{rng.randrange(10**places):0{places}}" if places else ""
    return f"{rng.choice(['', '-'])}{whole}{fraction}"


SPELLINGS = {
    "short": lambda rng: decimal_cell(rng, 3),
    "long": lambda rng: decimal_cell(rng, 9),
    "wide": lambda rng: decimal_cell(rng, 17),
    "close": lambda rng: f"1000000000000.{rng.randrange(100):02}",
    "doubles": lambda rng: f"{rng.uniform(-1, 1):.16e}",
    "far-doubles": lambda rng: f"{rng.uniform(-1, 1) * 10 ** rng.randint(-60, 60):.16e}",
    "mixed": lambda rng: rng.choice([decimal_cell(rng, 3), f"{rng.uniform(-9, 9):.3e}"]),
}


def make_cells(kind, count=600):
    rng = random.Random(kind)
    return [SPELLINGS[kind](rng) for _ in range(count)]


def value(cell):
    return Fraction(float(cell)) if "e" in cell else Fraction(cell)


def rows_of(output):
    return [line.split(",") for line in output.splitlines()[1:]]


@pytest.mark.parametrize("kind", SPELLINGS)
def test_aggregates_are_rounded_once_whatever_the_order(sh, kind):
    cells = make_cells(kind)
    values = [value(cell) for cell in cells]
    command = "csvgroup -a 'sum(v), avg(v), var_samp(v), min(v), max(v), median(v)'"
    output = sh.out(command, "v\n" + "\n".join(cells))
    total, mean, variance, least, greatest, median = rows_of(output)[0]
    if any("e" in cell for cell in cells):
        assert float(total) == float(sum(values))
    else:
        assert Fraction(total) == sum(values)
    assert float(mean) == float(statistics.mean(values))
    assert float(variance) == float(statistics.variance(values))
    assert (value(least), value(greatest)) == (min(values), max(values))
    assert float(median) == statistics.median(map(float, values))
    assert sh.out(command, "v\n" + "\n".join(reversed(cells))) == output


@pytest.mark.parametrize("kind", SPELLINGS)
@pytest.mark.parametrize("direction", ["asc", "desc"])
def test_numbers_sort_by_value_and_ties_keep_their_order(sh, kind, direction):
    cells = make_cells(kind)
    output = sh.out(f"csvorder --by 'v {direction}'", "v\n" + "\n".join(cells))
    assert output.split()[1:] == sorted(cells, key=Decimal, reverse=direction == "desc")


@pytest.mark.parametrize("kind", ["short", "long"])
def test_arithmetic_is_exact(sh, kind):
    cells = make_cells(kind)
    pairs = [(a, b) for a, b in zip(cells, reversed(cells), strict=True) if Fraction(b)]
    output = sh.out(
        "extfields -a 'a + b, a - b, a * b, a div b, a % b, floor(a), a / b, a < b'",
        "a,b\n" + "\n".join(map(",".join, pairs)),
    )
    for *exact, quotient, less in rows_of(output):
        a, b, *results = map(Fraction, exact)
        assert results == [a + b, a - b, a * b, int(a / b), a - int(a / b) * b, a // 1]
        assert float(quotient) == float(a) / float(b)
        assert json.loads(less) == (a < b)


def test_correlation_survives_a_large_offset(sh):
    rng = random.Random(1)
    pairs = [(x, x + rng.randrange(50)) for x in range(100)]
    table = "a,b\n" + "".join(f"{10**15 + a},{10**15 + b}\n" for a, b in pairs)
    correlation = float(rows_of(sh.out("csvgroup -a 'corr(a, b) as r'", table))[0][0])
    assert correlation == pytest.approx(statistics.correlation(*zip(*pairs, strict=True)), rel=1e-14)


def test_doubles_print_in_the_digits_that_python_gives(sh):
    rng = random.Random(2)
    values = [round(rng.uniform(-1, 1) * 10 ** rng.randint(-6, 20), rng.randint(0, 24)) for _ in range(20_000)]
    values += [1e-7, 9999999.99999999, 1e7, 0.1 + 0.2, 2.0**53, 2.0**52 - 0.5]
    values = [value for value in values if abs(value) >= 1e-7]
    output = sh.out("csvcat --types 'v double'", "v\n" + "\n".join(f"{value:.17e}" for value in values))
    plain = [f"{Decimal(repr(value)):f}" for value in values]
    assert output.split()[1:] == [text if "." in text else f"{text}.0" for text in plain]


def test_percentiles_of_a_group_that_outgrows_the_memory(sh):
    rng = random.Random(3)
    values = [rng.choice([7, rng.randrange(-(10**6), 10**6) / 8]) for _ in range(300_002)]
    table = "k,v\n" + "".join(f"a,{value}\n" for value in values) + "b,1\nb,2\n"
    items = "percentile(v, array(0, 0.25, 0.75, 1)), count(*), median(v)"
    large, small = sh.out(f"csvgroup -g k -a '{items}' --memory 1M --to tsv", table).splitlines()[1:]
    low, middle, high = statistics.quantiles(values, method="inclusive")
    expected = [[min(values), low, high, max(values)], len(values), middle]
    assert [json.loads(cell) for cell in large.split("\t")[1:]] == expected
    assert small == "b\t[1.0,1.25,1.75,2.0]\t2\t1.5"


@pytest.mark.parametrize("integer_digits", [0, 20, 38, 39, 60, 400])
def test_numbers_of_over_38_digits_are_ordered_exactly(sh, integer_digits):
    rng = random.Random(integer_digits)
    prefix = "9" * integer_digits + "." + "0" * 5 + "1" * 40
    cells = [rng.choice(["", "-"]) + prefix + str(rng.randrange(1000)) + "1" for _ in range(40)]
    cells += [sign + "9" * max(integer_digits - 1, 0) + last for sign in ("", "-") for last in "789"] + [
        "2e38",
        "-1e45",
    ]
    rng.shuffle(cells)
    expected = sorted(cells, key=Decimal)
    table = "v\n" + "\n".join(cells)
    assert sh.out("csvorder --by v", table).split()[1:] == expected
    assert sh.out("csvtopn -n 5 --by v", table).split()[1:] == sorted(cells, key=Decimal, reverse=True)[:5]
    assert rows_of(sh.out("csvgroup -a 'min(v), max(v)'", table)) == [[expected[0], expected[-1]]]
    pairs = list(itertools.pairwise(cells))
    output = sh.out("csvfilter 'a < b'", "a,b\n" + "\n".join(map(",".join, pairs)))
    assert rows_of(output) == [[a, b] for a, b in pairs if Decimal(a) < Decimal(b)]
