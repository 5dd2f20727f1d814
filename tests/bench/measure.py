"""Runs a shell command among the inputs, and measures the whole process."""

import contextlib
import os
import shutil
import signal
import statistics
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path


class CommandFailed(Exception):
    pass


@dataclass(frozen=True)
class Measurement:
    seconds: float
    megabytes: float  # the peak of the largest process
    cut_off: bool = False


def run(command: str, folder: Path, output: Path = Path(os.devnull), limit: float = 1800) -> Measurement:
    """Starts with an empty out/ in the folder. A command still running after `limit` seconds is cut off."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile() as errors, output.open("wb") as sink:
        start = time.perf_counter()
        # A child of Python would inherit Python's own peak, so GNU time does the forking.
        process = subprocess.Popen(
            ["time", "-q", "-f", "%M", "-o", peak.name, "bash", "-o", "pipefail", "-c", command],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=sink,
            stderr=errors,
            start_new_session=True,
        )

        def stop() -> None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

        timer = threading.Timer(limit, stop)  # wait(timeout) polls, which would blur the time
        timer.start()
        try:
            status = process.wait()
        except KeyboardInterrupt:
            stop()
            raise
        finally:
            timer.cancel()
        seconds = time.perf_counter() - start

        if status == -signal.SIGKILL and seconds >= limit:
            return Measurement(limit, 0, cut_off=True)
        if status != 0:
            errors.seek(0)
            raise CommandFailed(f"status {status}: {errors.read().decode(errors='replace')[-600:].strip()}")
        return Measurement(seconds, int(peak.read()) / 1024)


def median(measurements: list[Measurement]) -> Measurement:
    return Measurement(
        statistics.median(each.seconds for each in measurements), max(each.megabytes for each in measurements)
    )


def repeat(command: str, folder: Path, times: int) -> Measurement:
    return median([run(command, folder) for _ in range(times)])


def output_of(command: str, folder: Path) -> str:
    with tempfile.NamedTemporaryFile() as output:
        run(command, folder, Path(output.name))
        return output.read().decode("utf-8-sig", errors="replace")
