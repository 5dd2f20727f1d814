"""Every test here runs on MariaDB and on MySQL. $DB holds the options that reach the server."""

import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from services.mysql.server import DATABASE, FLAVOURS, MysqlServer


@pytest.fixture(scope="session", params=FLAVOURS)
def running_server(request):
    # Unusual defaults show that the tools rely on none of them.
    options = [
        "--sql-mode=NO_BACKSLASH_ESCAPES,ANSI_QUOTES",
        "--character-set-server=latin1",
        "--default-time-zone=+08:00",
        "--max-allowed-packet=1M",
        "--innodb-flush-log-at-trx-commit=2",
    ]
    # A socket's path must be short, which pytest's own directories are not.
    with (
        tempfile.TemporaryDirectory(prefix="hiveless-") as directory,
        closing(MysqlServer(request.param, Path(directory), *options)) as server,
    ):
        yield server


@pytest.fixture
def db(running_server, monkeypatch, tmp_path):
    """The server, with an empty database."""
    running_server.sql(
        f"set global local_infile = 1; drop database {DATABASE}; create database {DATABASE} character set utf8mb4"
    )
    monkeypatch.setenv("DB", f"--defaults-file {running_server.option_file}")
    monkeypatch.setenv("HOME", str(tmp_path))
    return running_server


@pytest.fixture(params=["load-data", "insert"])
def db_per_load_mode(db, request):
    """The server as it is with and without LOAD DATA LOCAL."""
    db.sql(f"set global local_infile = {int(request.param == 'load-data')}")
    return db
