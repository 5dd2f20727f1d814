"""Signals and failing neighbours: half a result never replaces a whole one, and nothing is left behind."""

import os
import signal
import stat
import subprocess
import time
from pathlib import Path
from random import Random

import pytest

from support.shell import TIMEOUT_SECONDS
from support.workloads import STATEFUL, TOOLS

SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]


def start(scene, command, **streams):
    """With SIGINT at its default, which a test run in the background inherits as ignored."""
    return subprocess.Popen(["bash", "-c", f"exec env --default-signal {command}"], cwd=scene.folder, **streams)


def feed_without_ending(process, table):
    """Returns when the tool is well into an input that it cannot finish."""
    process.stdin.write(table.read_bytes())
    process.stdin.flush()


@pytest.mark.parametrize("sent", SIGNALS, ids=lambda sent: sent.name)
@pytest.mark.parametrize("tool", ["csvfilter", "csvorder"])
def test_a_signal_in_mid_input(scene, table, tool, sent):
    with start(scene, f"{TOOLS[tool]} --memory 64K -o out/kept.csv", stdin=subprocess.PIPE) as process:
        feed_without_ending(process, table)
        process.send_signal(sent)
        assert process.wait(TIMEOUT_SECONDS) in (-sent, 128 + sent)


@pytest.mark.parametrize("tool", TOOLS)
def test_signals_at_random_moments(scene, tool):
    random = Random(tool)
    command = f"{TOOLS[tool]} --memory 500K -o result/r.csv < $T"
    result = scene.write("result/r.csv", "")
    began = time.monotonic()
    scene.out(command)
    duration, whole = time.monotonic() - began, result.read_bytes()
    assert whole.count(b"\n") == 40_001

    for sent in SIGNALS:
        result.write_bytes(b"earlier\n")
        with start(scene, command) as process:
            time.sleep(random.uniform(0, duration))
            process.send_signal(sent)
        assert result.read_bytes() in ([whole] if process.returncode == 0 else [whole, b"earlier\n"])
        # Only a kill between the link and the rename that publish a result can leave a file, and then a whole one.
        for other in set(result.parent.iterdir()) - {result}:
            assert other.name.startswith(".")
            assert other.read_bytes() == whole
    scene.out(command)
    assert result.read_bytes() == whole


def files_open_in(process, folder):
    links = Path(f"/proc/{process.pid}/fd").iterdir()
    return [link for link in links if os.path.realpath(link).startswith(str(folder))]


@pytest.mark.parametrize("tool", STATEFUL)
def test_spill_files_are_private_and_have_no_name(scene, tool):
    scratch = scene.folder / "scratch"
    with start(scene, f"{TOOLS[tool]} --memory 64K -o out/kept.csv", stdin=subprocess.PIPE, umask=0) as process:
        try:
            process.stdin.write(b"id,k,hot,v\n")
            for first in range(0, 2_000_000, 10_000):
                process.stdin.write(b"".join(b"%d,a,b,1\n" % n for n in range(first, first + 10_000)))
                process.stdin.flush()
                if spilled := files_open_in(process, scratch):
                    break
            assert {stat.S_IMODE(link.stat().st_mode) for link in spilled} == {0o600}
            assert list(scratch.iterdir()) == []
        finally:
            process.kill()


@pytest.mark.parametrize("fault", ["--types 'k int'", "--no-such-option", "-s no_such_column"])
@pytest.mark.parametrize("failing", ["csvcat", "csvgroup", "csvjoin", "csvorder"])
def test_a_stage_that_fails_fails_all_after_it(scene, failing, fault):
    # With --names, not even the lack of a header can tell the later stages.
    stages = [f"{call} {fault if tool == failing else '--lenient'}" for tool, call in TOOLS.items()]
    stages.append("csvcat --names id,k,hot,v -o out/kept.csv")
    statuses = scene.out(f"head -99 $T | {' | '.join(stages)}; echo ${{PIPESTATUS[*]:1}}").split()
    position = list(TOOLS).index(failing)
    assert statuses[position] in ("1", "2")
    assert set(statuses[position + 1 :]) == {"1"}


@pytest.mark.parametrize("tool", TOOLS)
def test_a_killed_tool_fails_the_next(scene, table, tool):
    with start(scene, "csvcat", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as first:
        command = f"{TOOLS[tool]} --lenient -o out/kept.csv"
        with start(scene, command, stdin=first.stdout, stderr=subprocess.PIPE, text=True) as second:
            feed_without_ending(first, table)
            first.kill()
            _, message = second.communicate(timeout=TIMEOUT_SECONDS)
    assert second.returncode == 1
    assert "fail" in message


def test_a_failure_on_the_right_of_a_join(scene):
    result = scene.run("csvjoin -c id $T <((cat $T; echo 1) | csvcat) -o out/kept.csv")
    assert result.status == 1


def test_a_later_success_does_not_hide_an_earlier_failure_on_the_same_pipe(scene):
    result = scene.run("(csvcat --no-such-option; csvcat $T) | csvcat -o out/kept.csv")
    assert result.status == 1


@pytest.mark.parametrize("tool", TOOLS)
def test_a_closed_output_ends_a_tool_quietly(scene, tool):
    result = scene.run(f"csvcat $T | {TOOLS[tool]} | head -1")
    assert (result.status, result.out, result.err) == (0, "id,k,hot,v\n", "")
