"""A user's folder for the workflow tests: inputs in data/, programs in bin/, results in out/."""

import shlex
import shutil
from pathlib import Path

from results import differences

from support.shell import BIN, ROOT, Result, Shell

WORKFLOWS = ["weather", "sogou", "cars", "taobao", "repo", "weibo", "recommend"]
SAMPLE = ROOT / "data" / "sample"
EXPECTED = ROOT / "data" / "expected"


class Project:
    def __init__(self, sh: Shell) -> None:
        self.sh = sh
        self.data = sh.folder / "data"
        self.bin = sh.folder / "bin"
        self.out = sh.folder / "out"
        shutil.copytree(SAMPLE, self.data)
        self.bin.mkdir()
        for program in BIN.iterdir():
            (self.bin / program.name).symlink_to(program)

    def run(self, *words: str) -> Result:
        """Runs make, free of the options of any make that runs the tests."""
        call = ["make", "-f", str(ROOT / "Makefile.pipelines"), "BIN=bin", "DATA=data", *words]
        return self.sh.run(shlex.join(call), env={"MAKEFLAGS": "", "MAKELEVEL": "0"})

    def make(self, *words: str) -> Result:
        result = self.run(*words)
        if result.status != 0:
            raise AssertionError(result.out + result.err)
        return result

    def redone_by(self, *words: str) -> set[str]:
        """Runs make, and names the results that it wrote."""
        before = self.versions()
        self.make(*words)
        return {name for name, version in self.versions().items() if before.get(name) != version}

    def versions(self) -> dict[str, tuple[int, int]]:
        results = self.out.glob("[!.]*/[!._]*")
        return {path.stem: (path.stat().st_ino, path.stat().st_mtime_ns) for path in results}

    def replace_tool(self, name: str, script: str) -> None:
        """Puts a bash script in a tool's place. In it, $real is the tool."""
        path = self.bin / name
        path.unlink()
        path.write_text(f"#!/usr/bin/env bash\nreal={shlex.quote(str(BIN / name))}\n{script}\n")
        path.chmod(0o755)

    def differences(self, workflow: str, expected: Path = EXPECTED) -> list[str]:
        return differences(expected / workflow, self.out / workflow)
