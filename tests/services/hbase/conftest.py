"""One HBase for all the tests here. $HB holds the options that reach a table of the test's own."""

import itertools
import tempfile
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import pytest

from services.hbase.server import Gateway, HbaseServer, JavaClient
from support.servers import Certificate

# These trade throughput for start-up time.
JAVA_OPTIONS = ("-Xmx1g", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
FAIL_FAST = {"hbase.client.retries.number": "2"}
table_numbers = itertools.count()


@dataclass
class Cluster:
    server: HbaseServer
    gateway: Gateway
    client: JavaClient
    authority: Certificate
    # These fail at once on an unavailable region, which the default gateway retries for minutes.
    fail_fast_tls_gateway: Gateway
    read_only_gateway: Gateway


@pytest.fixture(scope="session")
def hbase():
    with ExitStack() as stack:
        directory = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hiveless-")))
        authority = Certificate.make(directory, "authority")
        server = stack.enter_context(closing(HbaseServer(directory, *JAVA_OPTIONS)))
        gateway = stack.enter_context(closing(Gateway(server)))
        fail_fast = stack.enter_context(closing(Gateway(server, authority, **FAIL_FAST)))
        read_only = stack.enter_context(closing(Gateway(server, None, **FAIL_FAST, **{"hbase.rest.readonly": "true"})))
        client = stack.enter_context(closing(JavaClient(server)))
        for part in (server, gateway, fail_fast, read_only):
            part.wait_until_ready()
        yield Cluster(server, gateway, client, authority, fail_fast, read_only)


@pytest.fixture
def new_table(hbase, monkeypatch):
    """The name of a table that does not exist."""
    name = f"t{next(table_numbers)}"
    monkeypatch.setenv("HB", f"--hbase-url {hbase.gateway.url} --hbase-table {name}")
    return name


@pytest.fixture
def table(hbase, new_table):
    """The name of an empty table with the family f1."""
    hbase.client.run_command("create", new_table, "f1")
    return new_table


@pytest.fixture(params=["stateful", "stateless"])
def scan_gateway(hbase, new_table, monkeypatch, request):
    """Points $HB at the default gateway, or at the read-only one, which allows only the stateless scan."""
    gateway = hbase.gateway if request.param == "stateful" else hbase.read_only_gateway
    monkeypatch.setenv("HB", f"--hbase-url {gateway.url} --hbase-table {new_table}")
    return gateway
