"""Runs lists of SQL statements on hiveless, in one process or as printed pipes, and on DuckDB."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

import duckdb

from support.shell import Shell

MARKER = "end of statement"
WARNING_LINE = re.compile(r"^hiveless: .*\n", re.MULTILINE)
LOW_MEMORY_OPTIONS = "--memory 64K -j 3"
PIPE_MARKER = "output of pipe"
# Runs the last script that EXPLAIN PIPELINE has written to output.txt.
PIPE_RUNNER = f"""
tac output.txt | sed -E '/^(set -o pipefail$|FAILED:)/q' | tac > pipe.sh
echo '{PIPE_MARKER}'
bash pipe.sh 2> pipe.log || echo "FAILED: $(cat pipe.sh pipe.log)"
"""


@dataclass(frozen=True)
class Outcome:
    rows: list[str]  # cells are separated by tabs
    error: str | None = None


def run_on_hiveless(sh: Shell, statements: Sequence[str], options: str = "") -> list[Outcome]:
    sh.write("script.hql", "".join(f"{statement};\nselect '{MARKER}';\n" for statement in statements))
    sh.write("output.txt", "")
    result = sh.run(f"hiveless -S --force --warehouse warehouse {options} -f script.hql >> output.txt 2>&1")
    *outputs, remainder = WARNING_LINE.sub("", sh.read("output.txt")).split(f"{MARKER}\n")
    if len(outputs) != len(statements):
        raise AssertionError(f"status {result.status} in: {statements[len(outputs)]}\n{remainder}")
    return [Outcome([], output) if "FAILED:" in output else Outcome(output.splitlines()) for output in outputs]


def run_as_pipes(sh: Shell, statements: Sequence[str], queries: Container[str]) -> list[Outcome]:
    """Runs each statement that is in `queries` as its printed pipe, before the next statement can change a table."""
    sh.write("run_pipe.sh", PIPE_RUNNER)
    script = [f"explain pipeline {each};\n!bash run_pipe.sh" if each in queries else each for each in statements]
    return [
        Outcome(outcome.rows[outcome.rows.index(PIPE_MARKER) + 1 :])
        if each in queries and not outcome.error
        else outcome
        for each, outcome in zip(statements, run_on_hiveless(sh, script), strict=True)
    ]


def connect_duckdb() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1, "default_null_order": "nulls_first_on_asc_last_on_desc"})


def format_cell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "NULL" if value is None else str(value)


def run_on_duckdb(connection: duckdb.DuckDBPyConnection, statement: str) -> Outcome:
    try:
        rows = connection.execute(re.sub(r"left (semi|anti) join", r"\1 join", statement)).fetchall()
    except duckdb.Error as error:
        return Outcome([], str(error))
    return Outcome(["\t".join(map(format_cell, row)) for row in rows])
