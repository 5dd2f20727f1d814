"""Runs the `console` blocks of a Markdown page. As a program, it writes the output that they give into the pages."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
COMMAND = re.compile(r"^\$ .*\n(?:> .*\n)*", re.MULTILINE)


def with_real_output(page: str) -> str:
    """The commands of one page share a folder that looks like the checkout. Their messages are not shown."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ("data", "pipelines", "Makefile.pipelines"):
            Path(folder, name).symlink_to(ROOT / name)

        def run(command: str) -> str:
            script = re.sub(r"^[$>] ", "", command, flags=re.MULTILINE)
            done = subprocess.run(
                ["bash", "-e", "-o", "pipefail", "-c", script],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
            )
            if done.returncode != 0:
                raise RuntimeError(f"{command}{done.stderr}")
            return command + done.stdout

        return BLOCK.sub(lambda block: "".join(map(run, COMMAND.findall(block[0]))), page)


def pages_with_examples() -> list[Path]:
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    return [page for page in pages if BLOCK.search(page.read_text(encoding="utf-8"))]


if __name__ == "__main__":
    os.environ["PATH"] = f"{Path(sys.argv[1]).resolve()}{os.pathsep}{os.environ['PATH']}"
    for path in pages_with_examples():
        path.write_text(with_real_output(path.read_text(encoding="utf-8")), encoding="utf-8")
