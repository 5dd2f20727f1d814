"""Whatever goes wrong, an export leaves the table as it was."""

import os

import pytest

from support.servers import FedTool, wait_until

OLD_ROWS = [["-2", "old"], ["-1", "old"]]
MODES = ["", "--replace", "--update-key id --update-mode allowinsert"]


def make_rows(start, stop):
    return "".join(f"{number},{'new' * 30}\n" for number in range(start, stop))


@pytest.fixture
def table(db):
    db.sql("create table t (id int primary key, v varchar(99)); insert into t values (-2, 'old'), (-1, 'old')")
    return db


def start_export(server, options):
    """Returns once the server holds uncommitted rows of it."""
    tool = FedTool(f"csv2mysql $DB {options}", "id,v\n" + make_rows(0, 25_000))
    in_progress = "select 1 from information_schema.innodb_trx where trx_rows_modified > 1000; do sleep(0.11)"
    wait_until(lambda: server.sql(in_progress) or tool.process.poll() is not None, "rows have arrived")
    assert tool.process.poll() is None
    return tool


@pytest.mark.parametrize("mode", MODES)
def test_a_bad_row_after_many_good_ones(table, sh, mode):
    result = sh.run(f"csv2mysql $DB --table t {mode}", f"id,v\n{make_rows(0, 25_000)}1,2,3\n")
    assert result.status == 1 and "line 25002" in result.err
    assert table.sql("select * from t") == OLD_ROWS


def test_the_first_repeated_key_is_named_by_its_line(db_per_load_mode, table, sh):
    rows = f'id,v\n-5,"two\nlines"\n{make_rows(0, 15_000)}7,again\n{make_rows(15_000, 15_100)}8,again\n6.5,x\n'
    result = sh.run("csv2mysql $DB --table t", rows)
    assert result.status == 1 and "line 15004" in result.err and "Duplicate entry '7'" in result.err
    assert table.sql("select * from t") == OLD_ROWS


@pytest.mark.parametrize("constraint", ["foreign key (id) references t (id)", "check (id < 0)"])
def test_a_row_that_breaks_a_constraint(db_per_load_mode, table, sh, constraint):
    table.sql(f"create table child (id int, {constraint})")
    result = sh.run("csv2mysql $DB --table child", "id\n-1\n-2\n5\n-1\n")
    assert result.status == 1 and "line 4" in result.err
    assert table.sql("select * from child") == []


def test_a_failed_tool_upstream(table, sh):
    sh.write("rows.csv", f"id,v\n{make_rows(0, 25_000)}1,2,3\n")
    assert sh.out("csvcat rows.csv | csv2mysql $DB --table t --replace; echo ${PIPESTATUS[1]}") == "1\n"
    assert table.sql("select * from t") == OLD_ROWS


def test_a_killed_export(table):
    tool = start_export(table, "--table t --replace")
    assert table.sql("select * from t") == OLD_ROWS
    tool.process.kill()
    tool.finish()
    assert table.sql("select * from t for update") == OLD_ROWS


def test_a_lost_connection(table):
    tool = start_export(table, "--table t --replace")
    table.sql(f"kill {table.sql('select trx_mysql_thread_id from information_schema.innodb_trx')[0][0]}")
    result = tool.finish(make_rows(25_000, 25_010))
    assert result.status == 1 and "lost the connection" in result.err
    assert table.sql("select * from t for update") == OLD_ROWS


def test_a_killed_server(table):
    tool = start_export(table, "--table t --replace")
    table.close()
    result = tool.finish(make_rows(25_000, 25_010))
    table.start()
    assert result.status == 1 and "lost the connection" in result.err
    assert table.sql("select * from t") == OLD_ROWS


def test_a_table_is_created_atomically(db, sh):
    assert sh.run("csv2mysql $DB --table t --create-table --primary-key id", "id\n1\n1\n").status == 1
    assert db.sql("show tables") == []
    tool = start_export(db, "--table t --create-table")
    tool.process.kill()
    tool.finish()
    assert ["t"] not in db.sql("show tables")
    sh.out("csv2mysql $DB --table t --create-table", "id\n1\n")
    assert db.sql("show tables; select * from t") == [["t"], ["1"]]


def test_a_table_that_cannot_roll_back_is_refused(db, sh):
    db.sql("create table t (id int) engine = MyISAM; create view v as select * from t")
    assert "ENGINE = InnoDB" in sh.run("csv2mysql $DB --table t", "id\n1\n").err
    assert "is a view" in sh.run("csv2mysql $DB --table v", "id\n1\n").err
    assert db.sql("select * from t") == []


def test_an_import_that_is_cut_off_fails_the_next_tool(db, sh):
    sh.out("csv2mysql $DB --table t --create-table", "id,v\n" + make_rows(0, 1000))
    os.mkfifo(sh.folder / "go")
    reading = FedTool(
        f"bash -c 'cd {sh.folder}; mysql2csv $DB --query \"select * from t, t as u\" | (read < go; csvcat -o out.csv)'",
        "",
    )
    sessions = "select id from information_schema.processlist where info like 'select * from t,%'"
    wait_until(lambda: db.sql(sessions), "the query runs")
    db.sql(f"kill {db.sql(sessions)[0][0]}")
    sh.write("go", "\n")
    result = reading.finish()
    assert result.status == 1 and "mysql2csv:" in result.err
    assert not (sh.folder / "out.csv").exists()
