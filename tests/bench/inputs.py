"""Makes the inputs that inputs.toml describes, and keeps them between runs."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent


@cache
def installed(peer: str) -> Path:
    """The folder of a peer's programs, which are installed on first use."""
    return Path(subprocess.check_output([HERE / "install-peer", peer], text=True).strip())


@dataclass(frozen=True)
class Input:
    name: str
    shell: str = ""
    query: str = ""
    columns: str = ""
    numbered_columns: str = ""  # such as "39 string", for c1 to c39
    separator: str = ","
    header: bool = True
    quoted: bool = False
    ragged: bool = False

    def fields(self) -> dict[str, str]:
        if self.numbered_columns:
            count, kind = self.numbered_columns.split()
            return {f"c{number + 1}": kind for number in range(int(count))}
        return dict(re.findall(r"(\w+) (\w+)", self.columns))


def load_inputs() -> dict[str, Input]:
    tables = tomllib.loads((HERE / "inputs.toml").read_text(encoding="utf-8"))
    inputs = {}
    for name, table in tables.items():
        model = tables.get(table.pop("like", None), {})
        inherited = {key: value for key, value in model.items() if key not in ("shell", "query")}
        inputs[name] = Input(name, **inherited | table)
    return inputs


INPUTS = load_inputs()


def inputs_named_in(command: str) -> list[Input]:
    """In the command's order. A path inside a folder names that folder."""
    words = re.findall(r"[\w./-]+", command)
    names = [name for word in words for name in INPUTS if word == name or word.startswith(f"{name}/")]
    return [INPUTS[name] for name in dict.fromkeys(names)]


class InputFolder:
    """The inputs of one size and seed. Commands run in this folder."""

    def __init__(self, cache_folder: Path, rows: int, seed: int) -> None:
        self.rows, self.seed = rows, seed
        self.path = cache_folder / f"{rows}-rows-seed-{seed}"
        self.path.mkdir(parents=True, exist_ok=True)

    def provide(self, source: Input) -> str:
        """Makes the input unless it was made by the same recipes, and returns those."""
        parts = [part for part in inputs_named_in(source.shell) if part != source]
        recipes = "\n".join([repr(source), *map(self.provide, parts)])
        target, stamp = self.path / source.name, self.path / f".{source.name.replace('/', '-')}.made"
        if not (target.exists() and stamp.exists() and stamp.read_text() == recipes):
            print(f"Making {target}", file=sys.stderr)
            stamp.unlink(missing_ok=True)
            shutil.rmtree(target, ignore_errors=True)
            self._make(source)
            os.sync()  # or the disk would still be busy during the first timings
            stamp.write_text(recipes)
        return recipes

    def _make(self, source: Input) -> None:
        fields = source.fields()
        variables = {
            "LC_ALL": "C",
            "ROWS": str(self.rows),
            "SEED": str(self.seed),
            "HEADER": ",".join(fields),
            "DECLARATIONS": ", ".join(f"{name} {kind}" for name, kind in fields.items()),
        }
        if source.shell:
            command = ["bash", "-e", "-o", "pipefail", "-c", source.shell]
        else:
            script = f"""
                CREATE MACRO pick(i, salt, n) AS (hash((i * 64 + salt) * 4096 + $SEED) % (n)::UBIGINT)::BIGINT;
                COPY ({source.query}) TO '{source.name}' {"" if source.quoted else "(QUOTE '')"}"""
            command = [str(installed("duckdb") / "duckdb"), "-c", re.sub(r"\$(\w+)", lambda m: variables[m[1]], script)]
        subprocess.run(command, cwd=self.path, env=os.environ | variables, check=True)

    def size_of(self, source: Input) -> int:
        return (self.path / source.name).stat().st_size
