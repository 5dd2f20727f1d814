"""Writes docs/tools.md and docs/functions.md from the programs' own help: python reference_pages.py BIN DOCS."""

import csv
import io
import re
import subprocess
import sys
from collections import defaultdict
from itertools import groupby
from operator import itemgetter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOTICE = "<!-- Generated from the programs by `make -f Makefile.pipelines docs`. Edit their sources instead. -->"
FIRST_TOOLS = ["csvfilter", "extfields", "csvjoin", "csvgroup", "csvtopn", "dedupe", "csvcat", "csvorder"]


def output_of(program: Path, *words: str) -> str:
    return subprocess.run([program, *words], capture_output=True, check=True, encoding="utf-8").stdout


def link(heading: str) -> str:
    anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    return f"[{heading}](#{anchor})"


def tools_page(programs: Path) -> str:
    others = {source.stem for source in (ROOT / "tools").glob("*.cpp")} - set(FIRST_TOOLS)
    tools = FIRST_TOOLS + sorted(others)
    # Each tool's introduction, then its groups of options.
    parts = {tool: output_of(programs / tool, "--help-as", "markdown").split("\n### ") for tool in tools}
    users: dict[str, list[str]] = defaultdict(list)
    for tool in tools:
        for group in parts[tool][1:]:
            users[group].append(tool)

    shared: dict[str, str] = {}
    for group, names in users.items():
        title = group.partition("\n")[0]
        if len(names) > 1 and title != "Options":
            shared[group] = f"{title} of {' and '.join(names)}" if title in shared.values() else title

    page = ["# Tools\n", NOTICE + "\n", "| tool | what it does |", "|---|---|"]
    page += [f"| {link(tool)} | {parts[tool][0].splitlines()[2]} |" for tool in tools]
    page.append("\nThe exit status is 0 when done, 1 for bad data or failed input or output, and 2 for a bad call.\n")
    for introduction, *groups in parts.values():
        page.append(introduction)
        page += [f"### {group}".removeprefix("### Options\n\n") for group in groups if group not in shared]
        page.append(f"Shared options: {', '.join(link(shared[group]) for group in groups if group in shared)}.\n")
    page.append("## Shared options\n")
    page += [f"### {title}\n" + group.partition("\n")[2] for group, title in shared.items()]
    return "\n".join(page)


def functions_page(programs: Path) -> str:
    page = [
        "# Functions\n",
        NOTICE + "\n",
        "Every tool takes these in its expressions. `extfields --functions` lists them.",
    ]
    entries = csv.DictReader(io.StringIO(output_of(programs / "extfields", "--functions")))
    for family, members in groupby(entries, key=itemgetter("family")):
        page += [f"\n## {family}\n", "| call | meaning |", "|---|---|"]
        for entry in members:
            aliases = [f"`{name}`" for name in entry["names"].split() if name not in re.findall(r"\w+", entry["call"])]
            meaning = re.sub(r"[\\`*_<>|\[$]", r"\\\g<0>", entry["meaning"])
            call = entry["call"].replace("|", r"\|")
            page.append(f"| `{call}` | {meaning}{' Also: ' + ', '.join(aliases) + '.' if aliases else ''} |")
    return "\n".join(page) + "\n"


def pages(programs: Path) -> dict[str, str]:
    return {"tools.md": tools_page(programs), "functions.md": functions_page(programs)}


if __name__ == "__main__":
    for name, text in pages(Path(sys.argv[1]).resolve()).items():
        Path(sys.argv[2], name).write_text(text, encoding="utf-8")
