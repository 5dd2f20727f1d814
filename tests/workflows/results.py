"""Compares a workflow's results with those that another engine computed.

usage: results.py EXPECTED/WORKFLOW ACTUAL/WORKFLOW
"""

import csv
import math
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

Row = tuple[str, ...]

# The tables whose query ends in ORDER BY. In any other, rows may come in any order.
ORDERED = {
    "city_precipitation_top10",
    "province_temp",
    "province_temp_all",
    "top_keywords",
    "most_reposted_users",
    "top_posts",
}
FRACTION = re.compile(r"-?\d+(\.\d+|(\.\d+)?[eE][+-]?\d+)")


def csv_rows(path: Path) -> Iterator[Row]:
    """Engines spell NULL in CSV as they like, so here it is the empty cell."""
    with path.open(newline="", encoding="utf-8", errors="surrogateescape") as file:
        for row in csv.reader(file, strict=True):
            yield tuple("" if cell == "\\N" else cell for cell in row or [""])


def data_files(table: Path) -> Iterator[tuple[str, Path]]:
    """The files of a table, which may be a single one, each after the name of its partition."""
    for path in sorted(table.rglob("*")) if table.is_dir() else [table]:
        inside = path.relative_to(table)
        if path.is_file() and not any(part.startswith(("_", ".")) for part in inside.parts):
            yield unquote(str(inside.parent)), path


def hive_rows(table: Path) -> Iterator[Row]:
    for partition, path in data_files(table):
        with path.open(newline="\n", encoding="utf-8", errors="surrogateescape") as file:
            yield from ((partition, line) for line in file)


def digest(table: Path) -> Counter[str]:
    """The same for the same lines in any order. It spares a large table the comparison cell by cell."""
    sums: Counter[str] = Counter()
    for partition, path in data_files(table):
        with path.open("rb") as file:
            sums[partition] += sum(map(hash, file))
    return sums


def same_cell(expected: str, actual: str) -> bool:
    """Only fractions may differ, in their last digits: 007 is not 7."""
    if FRACTION.fullmatch(expected) and FRACTION.fullmatch(actual):
        return math.isclose(float(expected), float(actual), rel_tol=1e-12, abs_tol=1e-12)
    return expected == actual


def first_difference(expected: list[Row], actual: list[Row]) -> str | None:
    for wanted, found in zip(expected, actual, strict=False):
        if len(wanted) != len(found) or not all(map(same_cell, wanted, found, strict=True)):
            return f"expected {wanted}, found {found}"
    if len(expected) > len(actual):
        return f"{len(expected) - len(actual)} rows are missing, such as {expected[len(actual)]}"
    if len(actual) > len(expected):
        return f"{len(actual) - len(expected)} rows are extra, such as {actual[len(expected)]}"
    return None


def unordered_difference(expected: Iterator[Row], actual: Iterator[Row]) -> str | None:
    def without_fractions(row: Row) -> tuple[list[str], Row]:
        return [cell for cell in row if not FRACTION.fullmatch(cell)], row

    surplus = Counter(expected)
    surplus.subtract(actual)
    return first_difference(
        sorted((+surplus).elements(), key=without_fractions), sorted((-surplus).elements(), key=without_fractions)
    )


def table_difference(expected: Path, actual: Path) -> str | None:
    if not actual.exists():
        return "it is missing"
    read = csv_rows if expected.suffix == ".csv" else hive_rows
    wanted, found = read(expected), read(actual)
    if expected.stem in ORDERED:
        return first_difference(list(wanted), list(found))
    if read is csv_rows and (in_header := first_difference([next(wanted)], [next(found, ())])):
        return in_header
    return None if digest(expected) == digest(actual) else unordered_difference(wanted, found)


def differences(expected: Path, actual: Path) -> list[str]:
    """One line for each table in `expected` that `actual` does not match."""
    tables = sorted(expected.iterdir())
    if not tables:
        return [f"{expected} holds no table"]
    found = {table.name: table_difference(table, actual / table.name) for table in tables}
    return [f"{name}: {difference}" for name, difference in found.items() if difference]


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    sys.exit("\n".join(differences(Path(sys.argv[1]), Path(sys.argv[2]))) or 0)


if __name__ == "__main__":
    main()
