r"""Command-line tests as data. Each table in tests/cli/*.toml is one test:

    [groups-keep-their-first-order]
    files = { "t.csv" = "k\nb\na\n" }   # written into an empty folder
    stdin = "k\nb\n"                    # default: nothing
    run = "csvgroup -g k - t.csv"       # bash with pipefail; $ROOT is the checkout
    stdout = "k,count\nb,2\na,1\n"      # exact; required unless the command is to fail
    status = 0                          # the default
    stderr = ["words", "in the message"]  # without this key, success must be silent

A top-level `files` table or `stdin` string serves every case of that file.
"""

import tempfile
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from support.shell import Result, Shell


@dataclass(frozen=True)
class Case:
    run: str
    files: dict[str, str] = field(default_factory=dict)
    stdin: str = ""
    stdout: str | None = None
    status: int = 0
    stderr: list[str] | None = None

    def __post_init__(self) -> None:
        if self.status == 0 and self.stdout is None:
            raise TypeError("a case that succeeds needs `stdout`")
        if self.status != 0 and self.stderr is None:
            raise TypeError("a case that fails needs `stderr`")

    def find_mismatches(self, result: Result) -> Iterator[str]:
        if result.status != self.status:
            yield f"status {result.status}, expected {self.status}"
        if self.stdout is not None and result.out != self.stdout:
            yield f"stdout   {result.out[:2000]!r}\nexpected {self.stdout!r}"
        if self.stderr is None and result.err:
            yield "stderr should be empty"
        for words in self.stderr or []:
            if words.lower() not in result.err.lower():
                yield f"stderr lacks {words!r}"


class CaseItem(pytest.Item):
    def __init__(self, *, case: Case, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.case = case

    def runtest(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            shell = Shell(Path(folder))
            for name, content in self.case.files.items():
                shell.write(name, content)
            result = shell.run(self.case.run, self.case.stdin)
        if mismatches := list(self.case.find_mismatches(result)):
            pytest.fail("\n".join([f"$ {self.case.run}", *mismatches, result.err[:2000]]), pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, self.name


class CaseFile(pytest.File):
    def collect(self) -> Iterator[CaseItem]:
        tables = tomllib.loads(self.path.read_text(encoding="utf-8"))
        files, stdin = tables.pop("files", {}), tables.pop("stdin", "")
        for name, table in tables.items():
            try:
                case = Case(**{"stdin": stdin, **table, "files": files | table.get("files", {})})
            except TypeError as error:
                raise self.CollectError(f"[{name}]: {error}") from error
            yield CaseItem.from_parent(self, name=name, case=case)
