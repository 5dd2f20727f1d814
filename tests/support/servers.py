"""What the suites that run a real server share: its process, its ports and its certificates."""

import contextlib
import hashlib
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from support.shell import ROOT, Result

LOOPBACK = "127.0.0.1"

# Only ends a hung wait: no test asserts on time.
TIMEOUT_SECONDS = 300


def output_of(*command: str | Path, stdin: str = "") -> str:
    """The output of a command that must succeed."""
    done = subprocess.run(command, input=stdin.encode(), capture_output=True)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} ended with status {done.returncode}: {done.stderr.decode(errors='replace')}")
    return done.stdout.decode()


def run_setup(script: str, *arguments: str) -> str:
    """Runs one of the set-up scripts, which says on standard error what it installs."""
    return subprocess.check_output([ROOT / "pipelines" / "setup" / script, *arguments], text=True).strip()


def maven_jars(name: str, pom: Path) -> Path:
    """Downloads, once, the jars that a pom.xml depends on, and gives their folder."""
    default_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hiveless"
    cache = Path(os.environ.get("HIVELESS_CACHE") or default_cache).resolve()
    jars = cache / f"{name}-{hashlib.sha256(pom.read_bytes()).hexdigest()[:8]}"
    if not jars.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as partial:
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies"
            options = ["-DincludeScope=runtime", f"-DoutputDirectory={partial}/jars"]
            maven: list[str | Path] = [ROOT / "pipelines" / "setup" / "with-tools", "maven", "--", "mvn"]
            subprocess.run([*maven, "--batch-mode", "--quiet", "--file", pom, goal, *options], check=True)
            Path(partial, "jars").rename(jars)
    return jars


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting until {what}")
        time.sleep(0.05)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


def accepts_connections(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


class Daemon:
    """A server process, which the kernel ends if this process dies first."""

    def __init__(self, command: Sequence[str | Path], log: Path) -> None:
        self.log = log
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *command],
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

    def wait_until(self, ready: Callable[[], object]) -> None:
        wait_until(lambda: self.process.poll() is not None or ready(), f"the server is ready; see {self.log}")
        if self.process.poll() is not None:
            raise RuntimeError(f"the server ended:\n{self.log.read_text(errors='replace')[-4000:]}")

    def listening_hosts(self) -> set[str]:
        sockets = (line for line in output_of("ss", "-Hltunp").splitlines() if f"pid={self.process.pid}," in line)
        return {line.split()[4].rpartition(":")[0] for line in sockets}

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class FedTool:
    """A tool in mid-load: it has been given some rows, and its input is still open."""

    def __init__(self, command: str, first_rows: str) -> None:
        self.process = subprocess.Popen(
            ["bash", "-c", f"exec {command}"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        self.feed(first_rows)

    def feed(self, rows: str) -> None:
        assert self.process.stdin
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(rows)
            self.process.stdin.flush()

    def finish(self, last_rows: str = "") -> Result:
        _, err = self.process.communicate(last_rows, timeout=TIMEOUT_SECONDS)
        return Result(self.process.returncode, "", err)


@dataclass(frozen=True)
class Certificate:
    """A certificate and its key, as PEM files."""

    path: Path
    key: Path

    @staticmethod
    def make(folder: Path, name: str, issuer: Certificate | None = None) -> Certificate:
        """An authority, or with `issuer` a certificate for the address 127.0.0.1 and no host name."""
        made = Certificate(folder / f"{name}.pem", folder / f"{name}.key")
        command: list[str | Path] = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"]
        command += ["-subj", f"/CN={name}", "-out", made.path, "-keyout", made.key]
        if issuer:
            command += ["-CA", issuer.path, "-CAkey", issuer.key]
            command += ["-addext", f"subjectAltName=IP:{LOOPBACK}", "-addext", "basicConstraints=CA:FALSE"]
        output_of(*command)
        return made
