"""The rounded decimal operations agree with Python's exact fractions, also where 128 bits do not suffice."""

import math
import operator
import random
from fractions import Fraction

import pytest

OPERATIONS = {"add": operator.add, "subtract": operator.sub, "multiply": operator.mul, "divide": operator.truediv}


def make_decimal(rng, max_digits):
    digits = str(rng.randrange(1, 10 ** rng.randint(1, max_digits))).zfill(38)
    point = 38 - rng.randint(0, max_digits)
    return f"{rng.choice(['', '-'])}{digits[:point]}.{digits[point:]}"


def round_half_up(value, precision, scale):
    digits = math.floor(abs(value) * 10**scale + Fraction(1, 2))
    return Fraction(digits if value > 0 else -digits, 10**scale) if digits < 10**precision else None


@pytest.mark.parametrize("max_digits", [4, 18, 38])
@pytest.mark.parametrize(("precision", "scale"), [(38, 6), (38, 30), (12, 2)])
def test_results_are_rounded_once_or_null(sh, max_digits, precision, scale):
    rng = random.Random(max_digits)
    pairs = [(make_decimal(rng, max_digits), make_decimal(rng, max_digits)) for _ in range(300)]
    items = ", ".join(f"decimal_{name}(a, b, {precision}, {scale}) as r_{name}" for name in OPERATIONS)
    output = sh.out(f"extfields -a '{items}'", "a,b\n" + "\n".join(map(",".join, pairs)))
    rows = [[Fraction(cell) if cell else None for cell in line.split(",")] for line in output.splitlines()[1:]]
    assert len(rows) == len(pairs)
    for a, b, *results in rows:
        assert results == [round_half_up(apply(a, b), precision, scale) for apply in OPERATIONS.values()]
