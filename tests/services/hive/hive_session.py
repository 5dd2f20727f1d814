"""A real Hive in a child process: its own planner, SerDes and functions over Hadoop's in-process MapReduce."""

import json
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

RUNNER = Path(__file__).parent / "runner"

# Hive 2 predates Java's modules and reaches into these packages by reflection.
OPENED_PACKAGES = ("lang", "io", "net", "nio", "math", "text", "util", "util.regex", "util.concurrent.atomic")

Row = tuple[str | None, ...]


class HiveError(Exception):
    """Hive refused a statement, or failed while running it."""


@dataclass(frozen=True)
class Result:
    names: list[str]
    types: list[str]
    rows: list[Row]


def settings(folder: Path) -> dict[str, str]:
    return {
        # Everything that the session writes stays in its folder.
        "fs.defaultFS": "file:///",
        "hadoop.tmp.dir": f"{folder}/hadoop",
        "hive.metastore.warehouse.dir": f"{folder}/warehouse",
        "hive.exec.scratchdir": f"{folder}/scratch",
        "hive.exec.local.scratchdir": f"{folder}/local-scratch",
        "hive.downloaded.resources.dir": f"{folder}/resources",
        "mapreduce.jobtracker.staging.root.dir": f"{folder}/staging",
        # The metastore is a Derby database in memory.
        "javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
        "datanucleus.schema.autoCreateAll": "true",
        "hive.metastore.schema.verification": "false",
        # Jobs run in this process, and pyspark has no Calcite for the cost-based optimizer.
        "mapreduce.framework.name": "local",
        "hive.exec.submitviachild": "false",
        "hive.auto.convert.join": "false",
        "hive.cbo.enable": "false",
        # Tiny jobs: do not wait or allocate as for large ones.
        "hive.exec.counters.pull.interval": "10",
        "mapreduce.client.completion.pollinterval": "10",
        "mapreduce.task.io.sort.mb": "8",
        "hive.stats.autogather": "false",
        "hive.warehouse.subdir.inherit.perms": "false",
        "fs.file.impl": "ForklessFileSystem",
        # Statements that Hive runs, but discourages by default.
        "hive.exec.dynamic.partition.mode": "nonstrict",
        "hive.exec.max.dynamic.partitions.pernode": "1000",
        "hive.strict.checks.cartesian.product": "false",
        "hive.strict.checks.type.safety": "false",
        "hive.resultset.use.unique.column.names": "false",
    }


class HiveSession:
    """Runs HiveQL. `jars` is the jars folder of pyspark, which holds Hive 2.3; Spark itself is not started."""

    def __init__(self, jars: Path, folder: Path) -> None:
        self.log = folder / "hive.log"
        classes = folder / "classes"
        class_path = f"{classes}:{RUNNER}:{jars}/*"
        sources = sorted(RUNNER.glob("*.java"))
        subprocess.run(["javac", "-proc:none", "-cp", class_path, "-d", classes, *sources], check=True)
        java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms512m", "-Xss16m", "-Duser.timezone=UTC"]
        java += [f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in OPENED_PACKAGES]
        java += [f"-Djava.io.tmpdir={folder}", "-cp", class_path, "HiveSession"]
        with self.log.open("w") as log:
            self._process = subprocess.Popen(
                java + [f"{name}={value}" for name, value in settings(folder).items()],
                cwd=folder,
                env=os.environ | {"LC_ALL": "C.UTF-8"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )

    def run(self, statement: str) -> Result:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(statement), file=self._process.stdin, flush=True)
        line = self._process.stdout.readline()
        if not line:
            raise RuntimeError(f"Hive has stopped: see {self.log}")
        answer = json.loads(line)
        if "error" in answer:
            raise HiveError(f"{answer['error']}\nin: {statement[:2000]}\nlog: {self.log}")
        return Result(answer["names"], answer["types"], [tuple(row) for row in answer["rows"]])

    def run_script(self, script: str) -> dict[str, Result]:
        """Runs statements that end with a semicolon at a line's end, and `source FILE` as Hive's clients do.

        Returns the answers of those that follow a comment `-- result: NAME`.
        """
        results = {}
        for text in re.split(r";$", script, flags=re.MULTILINE):
            statement = re.sub(r"(?m)^\s*--.*$", "", text).strip()
            if statement.startswith("source "):
                self.run_script(Path(statement.removeprefix("source ")).read_text(encoding="utf-8"))
            elif label := re.search(r"-- result: (\S+)", text):
                results[label[1]] = self.run(statement)
            elif statement:
                self.run(statement)
        return results

    def close(self) -> None:
        try:
            self._process.communicate(timeout=20)
        finally:
            self._process.kill()
