"""Statements that are killed, that run out of disk space, or that run at the same time."""

import itertools
import shutil
import subprocess
import time
from random import Random

import pytest

SETUP = """
create table a (v int) partitioned by (k int);
create table b (v int);
create external table e (v int) partitioned by (k int) location '/e';
create database d;
create table d.m (v int) location '/m';
insert into a values (1, 1), (2, 2);
insert into e values (3, 1);
insert into d.m values (4);
load data inpath '/mine.txt' into table b;
"""

READ_STATE = """hiveless --force -e 'show databases; show tables; select * from a; select * from b; select * from e;
  select * from d.m; select * from c' 2> /dev/null"""

STATEMENTS = {
    "multi-insert": "from (select 7 as v) s insert overwrite table a select v, 1 insert overwrite table b select v "
    "insert into e select v, 2",
    "create-as-select": "create table c partitioned by (k) as select * from a",
    "drop-table": "drop table b",
    "drop-partitions": "alter table a drop partition (k > 0)",
    "drop-database": "drop database d cascade",
}


class Scenario:
    """A warehouse that can be reset, and the results of READ_STATE before and after one statement."""

    def __init__(self, sh, statement):
        self.sh = sh
        self.arguments = ["hiveless", "--fs-root", "hdfs", "-e", statement]
        self.command = f"hiveless --fs-root hdfs -e '{statement}'"
        sh.write("hdfs/mine.txt", "5\n")
        sh.out("hiveless --fs-root hdfs && mkdir saved && cp -a warehouse hdfs saved", SETUP)
        self.old_state = self.read_state()
        start_time = time.monotonic()
        sh.out(self.command)
        self.duration = time.monotonic() - start_time
        self.new_state = self.read_state()
        assert self.old_state != self.new_state

    def reset(self):
        self.sh.out("rm -r warehouse hdfs && cp -a saved/* .")

    def read_state(self):
        return self.sh.run(READ_STATE).out

    def assert_old_or_new(self):
        state = self.read_state()
        assert state in (self.old_state, self.new_state)
        assert self.sh.out("find warehouse -name mine.txt -exec cat {} +") == "5\n"
        return state


@pytest.mark.plain_build
@pytest.mark.parametrize("name", STATEMENTS)
@pytest.mark.parametrize(
    "fault",
    [
        "?rename,?renameat:signal=KILL",
        "?unlink,unlinkat:signal=KILL",
        "?rename,?renameat:error=ENOSPC",
        "write:error=ENOSPC",
    ],
)
def test_a_fault_at_each_system_call_leaves_the_old_or_the_new_state(sh, strace, name, fault):
    scenario = Scenario(sh, STATEMENTS[name])
    for call_number in itertools.count(1):
        scenario.reset()
        status = sh.run(f"{strace} -o trace -f -e 'inject={fault}:when={call_number}' {scenario.command} -j 1").status
        state = scenario.assert_old_or_new()
        if status in (0, 1):
            assert state == (scenario.new_state if status == 0 else scenario.old_state)
        if status == 0 and "INJECTED" not in sh.read("trace"):
            break
    assert call_number > 1


def test_killed_at_random_moments(sh):
    scenario = Scenario(sh, STATEMENTS["multi-insert"])
    random = Random(1)
    for _ in range(20):
        scenario.reset()
        with subprocess.Popen(scenario.arguments, cwd=sh.folder, stderr=subprocess.DEVNULL) as process:
            time.sleep(random.uniform(0, scenario.duration))
            process.kill()
        scenario.assert_old_or_new()


def test_a_full_disk_changes_nothing(sh):
    mount = "mount -t tmpfs -o size=128k none warehouse"
    sh.out("mkdir warehouse; (echo v; seq 100000) > large.csv")
    if shutil.which("unshare") is None or sh.run(f"unshare -rm {mount}").status != 0:
        pytest.skip("cannot mount a small file system here")
    sh.write(
        "script.hql",
        """create table t (v int); insert into t values (1); insert overwrite table t select v from 'large.csv';
        create table c as select v from 'large.csv'; load data local inpath 'large.csv' overwrite into table t;
        insert into t values (2); select * from t; show tables""",
    )
    result = sh.run(f"unshare -rm bash -c '{mount} && hiveless --force -f script.hql; ls warehouse/*'")
    assert result.err.count("No space left") == 3
    assert result.out == "1\n2\nt\n000000_0\n000000_0_copy_1\n_schema.hql\n"


def test_writers_of_a_table_take_turns(sh):
    sh.out("hiveless -e 'create table counter as select 0 as n; create table log (n int)'")
    sh.write("step.hql", "from counter insert overwrite table counter select n + 1 insert into log select n;\n" * 5)
    sh.out("seq 4 | xargs -P 4 -I{} hiveless -f step.hql")
    assert sh.out("hiveless -e 'select n from counter; select count(distinct n), count(*) from log'") == "20\n20\t20\n"


def test_of_simultaneous_creations_one_succeeds(sh):
    result = sh.run("seq 6 | xargs -P 6 -I{} hiveless -e 'create table t as select {} as n'")
    assert result.err.count("already exists") == 5
    assert sh.out("hiveless -e 'select count(*) from t'") == "1\n"


def test_queries_that_overlap_commits_see_one_version_or_fail(sh):
    values = ", ".join(f"(0, {key})" for key in range(8))
    sh.out(f"hiveless -e 'create table t (v int) partitioned by (k int); insert into t values {values}'")
    sh.write("write.hql", "insert overwrite table t select v + 1, k from t;\n" * 20)
    sh.write(
        "read.hql", "select count(*), count(distinct v) from (select v from t union all select v from t) u;\n" * 100
    )
    result = sh.run("hiveless -f write.hql & hiveless --force -f read.hql; wait $! && hiveless -f read.hql")
    assert result.status == 0
    assert set(result.out.splitlines()) == {"16\t1"}
