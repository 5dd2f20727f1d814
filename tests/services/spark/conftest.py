"""One Spark cluster and one HDFS for the whole suite."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest
from hive_session import HiveSession
from spark_servers import LAUNCHER, Hdfs, SparkCluster

from support.shell import BIN

os.environ["PATH"] += f"{os.pathsep}{LAUNCHER}"
os.environ["HIVELESS_BIN"] = str(BIN)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[SparkCluster]:
    started = SparkCluster(tmp_path_factory.mktemp("spark"))
    yield started
    started.stop()


@pytest.fixture
def spark(cluster: SparkCluster, monkeypatch: pytest.MonkeyPatch) -> SparkCluster:
    """Makes the test's launchers run their jobs on the cluster."""
    for name, value in cluster.environment().items():
        monkeypatch.setenv(name, value)
    return cluster


@pytest.fixture(scope="session")
def hdfs(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Hdfs]:
    started = Hdfs(tmp_path_factory.mktemp("hdfs"))
    yield started
    started.stop()


@pytest.fixture
def hive(tmp_path_factory: pytest.TempPathFactory) -> Iterator[HiveSession]:
    session = HiveSession(Path(os.environ["SPARK_HOME"], "jars"), tmp_path_factory.mktemp("hive"))
    yield session
    session.close()
