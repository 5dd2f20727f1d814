"""The command line."""

import argparse
import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import pipes
from .errors import UsageError

COPY_ROWS = "csvcat {}"

EXAMPLES = """\
In a pipe, the word {} stands for the task's input, and {right} for the right input of a join.

examples:
  hiveless-spark --master yarn -i hdfs:///logs -o hdfs:///counts \\
    --map 'csvgroup -g keyword --partial {}' --keys keyword --reduce 'csvgroup -g keyword --merge {}'

  hiveless-spark --master spark://head:7077 -i visits/ --right-input users/ -o joined/ \\
    --keys uid --reduce 'csvjoin -c uid {} {right}'
"""


@dataclass(frozen=True)
class Side:
    """Inputs, and what happens to them before the shuffle."""

    name: str
    inputs: Sequence[str]
    pipe: str
    keys: str | None


@dataclass(frozen=True)
class Options:
    sides: Sequence[Side]
    reduce: str | None
    reducers: int | None
    output: str
    overwrite: bool
    ship: Sequence[str]
    split_size: int | None
    whole_files: bool
    memory: int
    programs: Path
    master: str
    settings: Sequence[tuple[str, str]]
    stats: bool
    verbose: bool


def byte_count(text: str) -> int:
    match = re.fullmatch(r"([1-9]\d*)(?:([KMGT])i?)?B?", text, re.IGNORECASE)
    if not match:
        raise argparse.ArgumentTypeError(f"'{text}' is not a size like 4096, 64M or 2G")
    return int(match[1]) << 10 * " KMGT".index((match[2] or " ").upper())


def positive_number(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def spark_setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not KEY=VALUE")
    return key, value


def default_programs() -> Path:
    if named := os.environ.get("HIVELESS_BIN"):
        return Path(named)
    if on_path := shutil.which("csvdistribute"):
        return Path(on_path).resolve().parent
    return Path(__file__).resolve().parents[3] / "build" / "bin"


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="hiveless-spark",
        description="Runs a pipe of hiveless tools on each split of the input, as a Spark job.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    many: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "PATH"}
    add = parser.add_argument_group("the job").add_argument
    add("-i", "--input", **many, required=True, help="files or folders that every executor sees, or hdfs://")
    add("--map", default=COPY_ROWS, metavar="PIPE", help="runs on each split (default: %(default)s)")
    add("--keys", metavar="COLS", help="shuffle: rows that agree in these columns reach the same reducer")
    add("--reduce", metavar="PIPE", help="runs on each reducer's rows; without --keys, once on all rows")
    add("-o", "--output", required=True, metavar="FOLDER", help="appears only if the job succeeds")
    add("--overwrite", action="store_true", help="replace the output of an earlier job")
    add("--ship", **many, help="small files that a pipe names, such as DDL or a join table, to send to the executors")

    add = parser.add_argument_group("joining two large inputs").add_argument
    add("--right-input", **many, help="a second input, shuffled like the first")
    add("--right-map", metavar="PIPE", help=f"runs on each of its splits (default: {COPY_ROWS})")
    add("--right-keys", metavar="COLS", help="its keys (default: --keys)")

    add = parser.add_argument_group("running").add_argument
    add("--master", default="local[*]", metavar="URL", help="Spark's master (default: %(default)s)")
    add("--conf", type=spark_setting, action="append", default=[], metavar="KEY=VALUE", help="a Spark setting")
    add("--reducers", type=positive_number, metavar="N", help="default: one per core, more for a large input")
    add("--split-size", type=byte_count, metavar="SIZE", help="input per task (default: a core's share, up to 256M)")
    add("--whole-files", action="store_true", help="never cut a file: for CSV with quoted line breaks, or JSON")
    add("--memory", type=byte_count, default="1G", metavar="SIZE", help="above which a tool spills (default: 1G)")
    add("--bin", type=Path, metavar="FOLDER", help="the programs (default: $HIVELESS_BIN, else PATH, else build/bin)")
    add("--stats", action="store_true", help="sizes and time, on standard error")
    add("--verbose", action="store_true", help="show Spark's own log")
    return parser


def parse(arguments: Sequence[str]) -> Options:
    given = make_parser().parse_args(arguments)
    sides = [Side("left", given.input, given.map, given.keys)]
    if given.right_input:
        if not given.keys or not given.reduce:
            raise UsageError("--right-input needs --keys, and a --reduce such as 'csvjoin -c KEY {} {right}'")
        sides.append(Side("right", given.right_input, given.right_map or COPY_ROWS, given.right_keys or given.keys))
    elif given.right_map or given.right_keys:
        raise UsageError("--right-map and --right-keys need --right-input")
    if given.reducers and not given.keys:
        raise UsageError("--reducers needs --keys, to tell which rows belong together")

    reduce = given.reduce or (COPY_ROWS if given.keys else None)
    for side in sides:
        pipes.require_map(side.pipe)
    if reduce:
        pipes.require_placeholders(reduce, {pipes.INPUT, pipes.RIGHT} if given.right_input else {pipes.INPUT})
    return Options(
        sides=sides,
        reduce=reduce,
        reducers=given.reducers,
        output=given.output,
        overwrite=given.overwrite,
        ship=given.ship,
        split_size=given.split_size,
        whole_files=given.whole_files,
        memory=given.memory,
        programs=given.bin or default_programs(),
        master=given.master,
        settings=given.conf,
        stats=given.stats,
        verbose=given.verbose,
    )
