"""Failing tools, lost executors, and what they leave behind."""

import os
import signal
import subprocess

import pytest
from spark_servers import descendants

from support.servers import wait_until

NUMBERS = "n\n" + "".join(f"{number}\n" for number in range(10_000))


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def start_and_wait_for_a_task(sh, job):
    """Starts a job in which the first task to reach $PAUSE stops there. Returns the job and that task's shell."""
    pause = f"if mkdir {sh.folder}/paused 2>/dev/null; then echo $$ >{sh.folder}/paused/shell; \
        for _ in $(seq 1200); do test -e {sh.folder}/paused/shell || break; sleep 0.1; done; \
        touch {sh.folder}/paused/resumed; fi"
    launcher = subprocess.Popen(["bash", "-c", f"exec {job}"], cwd=sh.folder, env={**os.environ, "PAUSE": pause})
    shell = sh.folder / "paused/shell"
    wait_until(lambda: launcher.poll() is not None or (shell.exists() and shell.read_text()), "a task pauses")
    return launcher, int(shell.read_text())


def test_a_failing_tool_fails_the_job_with_its_message(sh, spark, hdfs):
    file = hdfs.write("/failing/n.csv", f"{NUMBERS}oops\n1\n".encode())
    result = sh.run(f"""hiveless-spark -i {file} --split-size 20K --map "csvfilter 'n > 5' {{}} | csvcat" \
        -o {hdfs.url}/failing/out""")
    assert result.status == 1
    assert f"csvfilter: {file}" in result.err and "'oops' is not a number" in result.err
    assert "\tat " not in result.err
    assert hdfs.names("/failing") == ["n.csv"]


def test_an_earlier_result_is_only_replaced_on_request_and_on_success(sh, spark):
    sh.write("n.csv", "n\n1\n")
    sh.write("out/part-00007", "earlier")
    refused = sh.run("hiveless-spark -i n.csv -o out")
    assert refused.status == 2 and "--overwrite" in refused.err

    failed = sh.run("hiveless-spark -i n.csv --reduce 'csvcat {} -s missing' -o out --overwrite")
    assert failed.status == 1 and "reducer 0" in failed.err and "missing" in failed.err
    assert names(sh.folder) == ["n.csv", "out"] and sh.read("out/part-00007") == "earlier"

    sh.out("hiveless-spark -i n.csv -o out --overwrite")
    assert names(sh.folder / "out") == ["_SUCCESS", "part-00000"]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("-i missing.csv -o out", 1, "missing.csv: no such file"),
        ("-i in -o in --overwrite", 2, "not the output of a job"),
        ("-i in --map 'csvcat' -o out", 2, "write {}"),
        ("-i in --right-input in --keys k -o out", 2, "--reduce"),
        ("-i in --map 'csvcat {} -o kept.csv' -o out", 1, "kept.csv on an executor, where it would be lost"),
        ("-i in --split-size 12 -o out", 1, "--whole-files"),
    ],
)
def test_a_job_that_would_lose_rows_or_files_is_refused(sh, spark, arguments, status, message):
    sh.write("in/quoted.csv", 'k,v\n1,"first\n2,second"\n3,x\n')
    result = sh.run(f"hiveless-spark {arguments}")
    assert (result.status, message in result.err) == (status, True), result.err
    assert names(sh.folder) == ["in"] and names(sh.folder / "in") == ["quoted.csv"]


def test_a_task_that_fails_after_writing_is_retried_and_duplicates_nothing(sh, spark):
    sh.write("n.csv", NUMBERS)
    fail_once = f"if mkdir {sh.folder}/failed 2>/dev/null; then exit 3; fi"
    sh.out(f"hiveless-spark -i n.csv --split-size 20K --map 'csvcat {{}}; {fail_once}' -o out")
    assert names(sh.folder) == ["failed", "n.csv", "out"]
    assert sh.out("csvcat out") == NUMBERS


def test_an_interrupted_job_stops_its_tools_and_leaves_nothing(sh, spark):
    sh.write("n.csv", NUMBERS)
    launcher, shell = start_and_wait_for_a_task(sh, 'hiveless-spark -i n.csv --map "csvcat {}; $PAUSE" -o out')
    launcher.terminate()
    assert launcher.wait() == 130
    wait_until(lambda: shell not in descendants(spark.daemon.process.pid), "the task's shell has gone")
    assert names(sh.folder) == ["n.csv", "paused"] and names(sh.folder / "paused") == ["shell"]


def test_a_job_survives_an_executor_killed_after_the_shuffle(sh, spark):
    """The executor dies with its share of the shuffle, and with a reducer whose rows are already written."""
    sh.write("n.csv", NUMBERS)
    job = 'hiveless-spark -i n.csv --split-size 8K --keys n --reducers 4 --reduce "csvcat {}; $PAUSE" -o out'
    launcher, shell = start_and_wait_for_a_task(sh, job)
    try:
        (executor,) = (process for process in spark.executors() if shell in descendants(process))
        os.kill(executor, signal.SIGKILL)
    finally:
        (sh.folder / "paused/shell").unlink()
    assert launcher.wait() == 0
    assert executor not in spark.executors()
    assert sorted(sh.out("csvcat out").splitlines()) == sorted(NUMBERS.splitlines())
    assert names(sh.folder) == ["n.csv", "out", "paused"]
