"""Failures during a load: each terminates, reports the stored rows, and is repaired by a rerun."""

import os
import re
import signal
import time
from contextlib import contextmanager

from support.servers import FedTool, free_port, wait_until

LOAD = "csv2hbase $HB --column-family f1"
HEADER = "row_key,v\n"


def make_rows(start, stop):
    return "".join(f"{number:06},{'v' * 100}\n" for number in range(start, stop))


def parse_stored_range(message):
    """Returns the minimum and maximum row counts that a message reports."""
    confirmed, unconfirmed = re.search(r"(\d+) rows were stored(?:, and up to (\d+) more)?", message).groups()
    return int(confirmed), int(confirmed) + int(unconfirmed or 0)


@contextmanager
def suspend(gateway):
    gateway.daemon.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        gateway.daemon.process.send_signal(signal.SIGCONT)


def start_load(hbase, table, options=""):
    tool = FedTool(f"{LOAD} {options}", HEADER + make_rows(0, 15_000))
    wait_until(lambda: hbase.client.count(table) > 5000 or tool.process.poll() is not None, "rows have arrived")
    assert tool.process.poll() is None
    return tool


def test_a_bad_row(hbase, table, sh):
    result = sh.run(LOAD, f"{HEADER}{make_rows(0, 15_000)}1,2,3\n{make_rows(15_000, 30_000)}")
    assert result.status == 1 and "line 15002" in result.err
    assert parse_stored_range(result.err) == (hbase.client.count(table),) * 2


def test_a_failed_tool_upstream(hbase, table, sh):
    result = sh.run(f"csvcat | {LOAD}; exit ${{PIPESTATUS[1]}}", f"{HEADER}{make_rows(0, 15_000)}1,2,3\n")
    assert result.status == 1 and parse_stored_range(result.err) == (hbase.client.count(table),) * 2


def test_no_gateway(sh):
    url = f"http://etl:s3cret@127.0.0.1:{free_port()}"
    result = sh.run(f"csv2hbase --hbase-url {url} --hbase-table t --column-family f1 --retries 1", "k,v\n1,a\n")
    assert result.status == 1 and "tried 2 times" in result.err and "s3cret" not in result.err


def test_a_suspended_gateway_times_out(hbase, table, sh):
    with suspend(hbase.gateway):
        result = sh.run(f"{LOAD} --timeout 1 --retries 1", "k,v\n1,a\n")
    assert result.status == 1 and "timed out" in result.err and "tried 2 times" in result.err


def test_a_timed_out_put_cannot_overwrite_a_later_row(hbase, table, monkeypatch):
    monkeypatch.setenv("HIVELESS_CHUNK_BYTES", "2000")
    tool = FedTool(f"{LOAD} --timeout 1 --retries 99", HEADER + make_rows(0, 1000))
    wait_until(lambda: hbase.client.count(table), "rows have arrived")
    with suspend(hbase.gateway):
        tool.feed(make_rows(1000, 1200))
        time.sleep(3)
    result = tool.finish(make_rows(0, 1200))
    assert result.status == 1 and "comes again" in result.err


def test_a_read_only_gateway_rejects_a_load(hbase, table, sh):
    result = sh.run(
        f"csv2hbase --hbase-url {hbase.read_only_gateway.url} --hbase-table {table} --column-family f1", "k,v\n1,a\n"
    )
    assert result.status == 1 and "read-only" in result.err


def test_a_stateless_scan_resumes_after_a_gateway_restart(hbase, table, sh):
    """The keys are not UTF-8, so the scan cannot restart exactly at the next one."""
    rows = {b"\xff%04d" % index: {b"f1:v": b"v" * 10_000} for index in range(3000)}
    hbase.client.put(table, rows)
    gateway = hbase.read_only_gateway
    os.mkfifo(sh.folder / "rows")
    options = f"--hbase-url {gateway.url} --hbase-table {table} --columns v --hex row_key --retries 99"
    scan = FedTool(f"hbase2csv {options} > {sh.folder}/rows", "")
    with (sh.folder / "rows").open() as output:
        assert output.readline() == "row_key,v\n"
        gateway.close()
        gateway.start()
        assert [bytes.fromhex(line[2:12]) for line in output] == list(rows)
    assert scan.finish().status == 0


def test_a_load_and_a_scan_resume_after_a_gateway_restart(hbase, table, sh):
    hbase.client.run_command("create", "scanned", "f1")
    scanned = f"--hbase-url {hbase.gateway.url} --hbase-table scanned"
    rows = HEADER + make_rows(0, 80_000)
    sh.out(f"csv2hbase {scanned} --column-family f1", rows)
    os.mkfifo(sh.folder / "rows")
    scan = FedTool(f"hbase2csv {scanned} --columns v --retries 99 > {sh.folder}/rows", "")
    with (sh.folder / "rows").open() as output:
        start = output.read(100)
        load = start_load(hbase, table, "--retries 99")
        hbase.gateway.close()
        hbase.gateway.start()
        assert load.finish(make_rows(15_000, 20_000)).status == 0
        assert start + output.read() == rows
    assert scan.finish().status == 0
    assert hbase.client.count(table) == 20_000


def test_a_killed_server(hbase, table, sh, monkeypatch):
    """This must run last in the suite, as it leaves the other gateways without a server."""
    with monkeypatch.context() as patch:
        patch.setenv("HB", f"--hbase-url {hbase.fail_fast_tls_gateway.url} --hbase-table {table}")
        tool = start_load(hbase, table, f"--ssl-ca {hbase.authority.path} --retries 1")
    hbase.server.close()
    result = tool.finish(make_rows(15_000, 20_000))
    # ZooKeeper starts afresh, which its old clients do not accept.
    hbase.gateway.close()
    hbase.server.start()
    hbase.gateway.start()
    hbase.server.wait_until_ready()
    hbase.gateway.wait_until_ready()
    assert result.status == 1
    minimum, maximum = parse_stored_range(result.err)
    assert 0 < minimum <= hbase.client.count(table) <= maximum

    sh.out(LOAD, HEADER + make_rows(0, 20_000))
    assert hbase.client.scan(table) == {b"%06d" % number: {b"f1:v": b"v" * 100} for number in range(20_000)}
