"""A private Spark cluster and a private HDFS, both on loopback."""

import base64
import json
import re
import subprocess
from pathlib import Path
from subprocess import PIPE

from support.servers import LOOPBACK, Daemon, maven_jars, output_of
from support.shell import ROOT

HERE = Path(__file__).resolve().parent
LAUNCHER = ROOT / "pipelines" / "spark"


def hdfs_jars() -> Path:
    return maven_jars("hdfs", HERE / "pom.xml")


def descendants(process: int) -> set[int]:
    children: dict[int, list[int]] = {}
    for line in output_of("ps", "-e", "-o", "pid=,ppid=").splitlines():
        child, parent = map(int, line.split())
        children.setdefault(parent, []).append(child)
    found = [process]
    for known in found:
        found += children.get(known, [])
    return set(found)


def listening_hosts(processes: set[int]) -> set[str]:
    sockets = output_of("ss", "-Hltnp").splitlines()
    ours = (line for line in sockets if processes & set(map(int, re.findall(r"pid=(\d+),", line))))
    return {line.split()[3].rpartition(":")[0].removeprefix("[::ffff:").removesuffix("]") for line in ours}


class SparkCluster:
    """One driver that all the launchers of a test run join, as starting one takes longer than their jobs."""

    def __init__(self, folder: Path) -> None:
        self._invitation = folder / "invitation.json"
        self._invitation.touch()
        command: list[str | Path] = [LAUNCHER / "with-spark", "python3", HERE / "hold_driver.py", self._invitation]
        self.daemon = Daemon(command, folder / "spark.log")

    def environment(self) -> dict[str, str]:
        self.daemon.wait_until(lambda: self._invitation.read_text().endswith("\n"))
        return dict(json.loads(self._invitation.read_text()))

    def executors(self) -> set[int]:
        processes = ",".join(map(str, descendants(self.daemon.process.pid)))
        lines = output_of("ps", "-ww", "-o", "pid=,args=", "-p", processes).splitlines()
        return {int(line.split()[0]) for line in lines if "CoarseGrainedExecutorBackend" in line}

    def stop(self) -> None:
        self.daemon.process.terminate()
        self.daemon.process.wait()


class Hdfs:
    """Hdfs.java, through whose client the tests reach the files."""

    def __init__(self, folder: Path) -> None:
        java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", f"-Djava.io.tmpdir={folder}"]
        command = [*java, "-cp", f"{hdfs_jars()}/*", str(HERE / "Hdfs.java"), str(folder / "data")]
        self._log = folder / "hdfs.log"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(command, cwd=folder, stdin=PIPE, stdout=PIPE, stderr=log)
        self.url = f"hdfs://{LOOPBACK}:{self._ask('port', '/').decode()}"

    def write(self, path: str, content: bytes) -> str:
        """Returns the file's address."""
        self._ask("write", path, content)
        return self.url + path

    def read(self, path: str) -> bytes:
        return self._ask("read", path)

    def names(self, folder: str) -> list[str]:
        return self._ask("names", folder).decode().splitlines()

    def stop(self) -> None:
        self.process.kill()
        self.process.communicate()

    def _ask(self, command: str, path: str, content: bytes = b"") -> bytes:
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(f"{command}\t{path}\t".encode() + base64.b64encode(content) + b"\n")
        self.process.stdin.flush()
        if answer := self.process.stdout.readline():
            return base64.b64decode(answer)
        raise RuntimeError(f"HDFS has ended:\n{self._log.read_text(errors='replace')[-4000:]}")
