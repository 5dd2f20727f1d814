"""Runs the real programs through bash, as a user would."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("HIVELESS_BIN") or ROOT / "build" / "bin").resolve()
FUSED_STEPS = BIN.parent / "tests" / "fused_steps"
REAL_DATA = ROOT.parent / "shared" / "realdata"

# Only ends a hung command: no test asserts on time.
TIMEOUT_SECONDS = 120

# A report from a stage whose status the command ignores must still fail the test.
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|: runtime error: ")


def to_bytes(text: str | bytes) -> bytes:
    return text if isinstance(text, bytes) else text.encode(errors="surrogateescape")


@dataclass(frozen=True)
class Result:
    status: int
    out: str
    err: str


class Shell:
    """A folder, and bash with pipefail started in it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(to_bytes(content))
        return path

    def read(self, name: str) -> str:
        return (self.folder / name).read_bytes().decode(errors="surrogateescape")

    def run(self, command: str, stdin: str | bytes = "", env: Mapping[str, str] | None = None) -> Result:
        with subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env={**os.environ, "ROOT": str(ROOT), **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            try:
                out, err = process.communicate(to_bytes(stdin), timeout=TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired, KeyboardInterrupt:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        result = Result(process.returncode, out.decode(errors="surrogateescape"), err.decode(errors="replace"))
        if SANITIZER_REPORT.search(result.err):
            raise AssertionError(f"{command}\n{result.err}")
        return result

    def out(self, command: str, stdin: str | bytes = "", env: Mapping[str, str] | None = None) -> str:
        """The output of a command that must succeed."""
        result = self.run(command, stdin, env)
        if result.status != 0:
            raise AssertionError(f"{command}\nended with status {result.status}: {result.err}")
        return result.out
