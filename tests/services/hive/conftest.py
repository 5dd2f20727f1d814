"""One Hive for the whole suite, and a database of its own for each test."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path

import pytest
from hive_session import HiveSession

database_numbers = itertools.count()


@pytest.fixture(scope="session")
def hive_session(tmp_path_factory: pytest.TempPathFactory) -> Iterator[HiveSession]:
    if "SPARK_HOME" not in os.environ:
        pytest.exit("Run `make -f Makefile.pipelines test-hive`, which installs Hive's jars and sets SPARK_HOME.", 2)
    session = HiveSession(Path(os.environ["SPARK_HOME"]) / "jars", tmp_path_factory.mktemp("hive"))
    yield session
    session.close()


@pytest.fixture
def hive(hive_session: HiveSession) -> HiveSession:
    database = f"test_{next(database_numbers)}"
    hive_session.run(f"CREATE DATABASE {database}")
    hive_session.run(f"USE {database}")
    return hive_session
