"""Reads files in the sqllogictest format. docs/testing.md describes the records."""

import re
from dataclasses import dataclass
from pathlib import Path

from support.sql_scripts import Outcome


@dataclass(frozen=True)
class Record:
    location: str
    command: list[str]  # such as ["statement", "ok"] or ["query", "IT", "rowsort"]
    sql: str
    expected_lines: list[str]
    skipped_engines: frozenset[str]

    @property
    def is_query(self) -> bool:
        return self.command[0] == "query"

    @property
    def expects_error(self) -> bool:
        return self.command == ["statement", "error"]

    def find_mismatch(self, outcome: Outcome) -> str | None:
        """Returns a description of how `outcome` differs from the expected one."""
        rows = sorted(outcome.rows) if "rowsort" in self.command else outcome.rows
        if self.expects_error:
            matches = outcome.error is not None and all(line in outcome.error for line in self.expected_lines)
        else:
            matches = outcome.error is None and (not self.is_query or rows == self.expected_lines)
        if matches:
            return None
        return f"{self.location}: {self.sql}\n  expected {self.expected_lines}\n  actual   {outcome.error or rows}"


def read_records(path: Path) -> list[Record]:
    text = path.read_text()
    records = []
    for block in re.finditer(r"(?m)(?:^.+\n)+", text):
        lines = [line for line in block[0].splitlines() if not line.startswith("#")]
        skipped_engines = frozenset(line.split()[1] for line in lines if line.startswith("skipif "))
        if not (lines := lines[len(skipped_engines) :]):
            continue
        separator_index = lines.index("----") if "----" in lines else len(lines)
        location = f"{path.name}:{text.count('\n', 0, block.start()) + 1}"
        if not re.fullmatch(r"statement (ok|error)|query [ITR]+( rowsort)?", lines[0]):
            raise ValueError(f"{location}: unknown record {lines[0]!r}")
        sql = "\n".join(lines[1:separator_index])
        records.append(Record(location, lines[0].split(), sql, lines[separator_index + 1 :], skipped_engines))
    return records
