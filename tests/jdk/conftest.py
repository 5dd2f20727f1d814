import csv
import io
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.shell import TIMEOUT_SECONDS


@pytest.fixture(scope="session")
def ask_java(tmp_path_factory):
    """A function from requests, each an operation of Oracle.java and its arguments, to the JDK's answers."""
    if shutil.which("javac") is None:
        pytest.skip("needs a JDK")
    classes = tmp_path_factory.mktemp("oracle")
    subprocess.run(["javac", "-d", classes, Path(__file__).with_name("Oracle.java")], check=True)

    def ask(requests):
        lines = "".join(",".join(str(field).encode().hex() for field in request) + "\n" for request in requests)
        command = ["java", "-XX:TieredStopAtLevel=1", "-cp", classes, "Oracle"]
        output = subprocess.check_output(command, input=lines, text=True, timeout=TIMEOUT_SECONDS)
        return [bytes.fromhex(line).decode() for line in output.splitlines()]

    return ask


@pytest.fixture
def evaluate(sh):
    """A function that evaluates expressions over rows of the string columns a, b and c, and returns rows of text."""

    def run(expressions, rows):
        table = io.StringIO()
        writer = csv.writer(table, quoting=csv.QUOTE_ALL, lineterminator="\n")
        writer.writerows([("a", "b", "c"), *((*row, "", "")[:3] for row in rows)])
        items = ", ".join(f"concat({expression}, '') as r{index}" for index, expression in enumerate(expressions))
        command = "extfields --types 'a string, b string, c string' -a \"$ITEMS\" -s '!a,!b,!c' --to jsonl"
        output = sh.out(command, table.getvalue(), {"ITEMS": items})
        return [list(json.loads(line).values()) for line in output.split("\n")[:-1]]

    return run
