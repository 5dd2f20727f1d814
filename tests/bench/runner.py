"""Times one case beside its peers, stopping the slower ones early, or beside another build of our tools."""

import json
import os
import shlex
from dataclasses import asdict, dataclass, field
from pathlib import Path

from bench.agreement import TableCheck, WorkflowCheck
from bench.cases import Case
from bench.inputs import InputFolder
from bench.measure import CommandFailed, Measurement, median, repeat, run
from bench.peers import PEERS, can_run, command_of

# In multiples of the best peer's time so far.
CUT_OFF_AT = 1.25
REPEATED_UP_TO = 1.1


@dataclass
class Outcome:
    ours: Measurement
    peers: dict[str, Measurement] = field(default_factory=dict)  # fastest first
    problems: dict[str, str] = field(default_factory=dict)  # of the peers that failed or disagreed


class SavedMeasurements:
    """The peers' measurements from earlier runs on the same inputs."""

    def __init__(self, folder: Path, case: Case) -> None:
        self.path = folder / "measurements" / f"{case.name}.json"
        saved = json.loads(self.path.read_text()) if self.path.exists() else {}
        self.measurements = {peer: Measurement(**measurement) for peer, measurement in saved.items()}

    def update(self, measurements: dict[str, Measurement]) -> None:
        self.measurements = fastest_first(self.measurements | measurements)
        self.path.parent.mkdir(exist_ok=True)
        self.path.write_text(json.dumps({peer: asdict(measurement) for peer, measurement in self.measurements.items()}))


def fastest_first(measurements: dict[str, Measurement]) -> dict[str, Measurement]:
    return dict(sorted(measurements.items(), key=lambda item: (item[1].cut_off, item[1].seconds)))


def choose_peers(case: Case, choice: list[str], saved: SavedMeasurements) -> list[str]:
    able = [peer for peer in dict.fromkeys([*saved.measurements, *PEERS]) if can_run(peer, case)]
    if choice == ["best"]:
        return able[:1] if saved.measurements else able
    return [peer for peer in able if peer in choice or choice == ["all"]]


def find_problems(case: Case, commands: dict[str, str], small: InputFolder) -> dict[str, str]:
    """Of `commands`, by name, those that fail on the `small` inputs or give another result than our tools."""
    for source in case.inputs:
        small.provide(source)
    check = (WorkflowCheck if case.workflow_input else TableCheck)(case, small.path)
    problems = {}
    for peer, command in commands.items():
        try:
            if difference := check.difference(command):
                problems[peer] = f"disagrees: {difference}"
        except CommandFailed as failure:
            problems[peer] = f"failed with {failure}"
    return problems


def run_benchmark(case: Case, choice: list[str], full: InputFolder, small: InputFolder, repeats: int) -> Outcome:
    saved = SavedMeasurements(full.path, case)
    peers = choose_peers(case, choice, saved)
    problems = find_problems(case, {peer: command_of(peer, case) for peer in peers}, small) if peers else {}
    ours = repeat(case.hiveless, full.path, repeats)
    if choice == ["saved"]:
        return Outcome(ours, saved.measurements)

    measurements: dict[str, Measurement] = {}
    best = 900.0
    for peer in (peer for peer in peers if peer not in problems):
        try:
            measurements[peer] = run(command_of(peer, case), full.path, limit=best * CUT_OFF_AT)
            best = min(best, measurements[peer].seconds)
        except CommandFailed as failure:
            problems[peer] = f"failed with {failure}"
    for peer, first in measurements.items():
        if first.seconds <= best * REPEATED_UP_TO:
            measurements[peer] = median([first, *(run(command_of(peer, case), full.path) for _ in range(repeats - 1))])
    saved.update(measurements)
    return Outcome(ours, fastest_first(measurements), problems)


def wrap_for_baseline(command: str, baseline: Path) -> str:
    """`command`, run with the programs in `baseline`, and with their checkout's workflows if they are in one."""
    # A program that the baseline lacks must fail, not be found in the current build.
    other_directories = [each for each in os.get_exec_path() if each != os.environ["HIVELESS_BIN"]]
    path = os.pathsep.join([str(baseline), *other_directories])
    variables = f"PATH={shlex.quote(path)} HIVELESS_BIN={shlex.quote(str(baseline))}"
    if ((checkout := baseline.parent.parent) / "Makefile.pipelines").exists():
        variables += f" CHECKOUT={shlex.quote(str(checkout))}"
    return f"export {variables}; {command}"


def run_interleaved(first: str, second: str, directory: Path, repeats: int) -> tuple[Measurement, Measurement]:
    """The two commands' medians. They run in the order AB BA AB..., so that drift affects both equally."""
    samples: dict[str, list[Measurement]] = {first: [], second: []}
    for repetition in range(repeats):
        for command in (second, first) if repetition % 2 else (first, second):
            samples[command].append(run(command, directory))
    return median(samples[first]), median(samples[second])
