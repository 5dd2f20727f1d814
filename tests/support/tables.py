"""Seeded random tables, and their text by the documented rules."""

import os
import re
from collections.abc import Sequence
from random import Random

Row = list[str]

# Set HIVELESS_SEEDS to try more than CI does.
SEEDS = range(int(os.environ.get("HIVELESS_SEEDS", "4")))

AWKWARD_PIECES = ["a", "7", "天", "😀", " ", ",", ";", "|", '"', '""', "\\", "\\N", "#", "=", "'", "x" * 70]
BREAKING_PIECES = ["\n", "\r", "\r\n", "\t", "\x01"]


def awkward_text(random: Random, pieces: Sequence[str] = (*AWKWARD_PIECES, *BREAKING_PIECES)) -> str:
    return "".join(random.choices(pieces, k=random.choice([0, 1, 1, 2, 3, 6])))


def quote(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def to_csv(rows: Sequence[Row]) -> str:
    """As the tools must write it, the header being the first row."""
    in_names = re.compile('^ |[,"\r\n\t\x01;|]')
    in_cells = re.compile('[,"\r\n\t\x01]' if len(rows[0]) == 1 else '[,"\r\n]')
    lines = []
    for index, row in enumerate(rows):
        special = in_cells if index else in_names
        line = ",".join(quote(cell) if special.search(cell) else cell for cell in row)
        lines.append(f"{line}\n" if any(row) else f'""{line}\n')
    return "".join(lines)


def to_untidy_csv(rows: Sequence[Row], random: Random, separator: str = ",") -> str:
    """The same table as other programs write it: needless quotes, bare inner quotes, mixed line ends, blank lines."""
    must_quote = re.compile(f'^"|[{separator}\r\n]')
    needless = random.choice([0, 0.1, 1])
    ends = random.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r", "\n\n"]])
    text = random.choice(["", "\ufeff"])
    for index, row in enumerate(rows):
        quote_all = index == 0 or not any(row)
        cells = [quote(c) if quote_all or must_quote.search(c) or random.random() < needless else c for c in row]
        text += separator.join(cells) + random.choice(ends)
    return text.rstrip("\r\n") if random.random() < 0.5 else text


def settings(random: Random) -> list[tuple[str, dict[str, str]]]:
    """Options and environments that must not change any output: plain, finely cut, and short of memory."""
    return [
        ("-j 1", {}),
        (f"-j {random.randint(2, 5)}", {"HIVELESS_CHUNK_BYTES": str(random.randint(1, 400))}),
        (f"-j {random.randint(1, 3)} --memory {random.choice([1, 16, 64])}K", {"HIVELESS_CHUNK_BYTES": "2000"}),
    ]


def assert_same(actual: str, expected: str, source: str = "") -> None:
    """Shows the first difference, which is far quicker to find and to read than a diff of two large texts."""
    if actual != expected:
        same = len(os.path.commonprefix([actual, expected]))
        around = slice(max(0, same - 80), same + 80)
        raise AssertionError(f"{source}\nat character {same}: {actual[around]!r}, expected {expected[around]!r}")
