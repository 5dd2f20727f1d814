"""What hbase2csv reads of rows that HBase's Java client has put."""

import itertools
import os
import threading

import pytest

from support.servers import FedTool, wait_until
from support.tables import to_csv

pytestmark = pytest.mark.usefixtures("scan_gateway")


def test_sparse_rows_and_several_families(hbase, new_table, sh):
    hbase.client.run_command("create", new_table, "f", "f1")
    hbase.client.put(new_table, {b"1": {b"f:a": b"old"}})
    hbase.client.put(new_table, {b"1": {b"f:a": b"new", b"f1:a": b"1"}, b"2": {b"f:b": b""}, b"3": {b"f1:z": b"late"}})
    assert sh.out("hbase2csv $HB") == "row_key,f1:a,f1:z,f:a,f:b\n1,1,\\N,new,\\N\n2,\\N,\\N,\\N,\n3,\\N,late,\\N,\\N\n"
    assert sh.out("hbase2csv $HB --column-family f --hbase-row-key id") == "id,a,b\n1,new,\\N\n2,\\N,\n"
    assert sh.out("hbase2csv $HB --columns f1:z,f:a --null-string ''") == "row_key,f1:z,f:a\n1,,new\n2,,\n3,late,\n"
    assert "no row has column 'f:typo'" in sh.run("hbase2csv $HB --columns f:typo").err
    assert sh.run("hbase2csv $HB --columns a").status == 2


def test_key_ranges_go_by_bytes(hbase, table, sh):
    assert sh.out("hbase2csv $HB") == "row_key\n"
    keys = ["1", "10", "19", "2", "2 +&%", "3", "上海", "上饶", "下"]
    hbase.client.put(table, {key.encode(): {b"f1:v": b"x"} for key in keys})
    for options, expected in [
        ("--start-row 10 --stop-row 2", ["10", "19"]),
        ("--start-row 2 --stop-row 3", ["2", "2 +&%"]),
        ("--start-row 上饶", ["上饶", "下"]),
        ("--stop-row 10", ["1"]),
        ("--row-prefix 上", ["上海", "上饶"]),
        ("--row-prefix 1 --start-row 11", ["19"]),
        ("--start-row 2 --stop-row 2", []),
        ("--start-row 3 --stop-row 2", []),
    ]:
        assert sh.out(f"hbase2csv $HB {options} -s row_key").splitlines() == ["row_key", *expected]


def test_rows_that_span_replies(hbase, table, sh):
    """The first two replies hold 64 and 512 cells, so the first row is in three and the second in two."""
    names = [f"c{number:03}" for number in range(700)]
    rows = [[str(key), *(f"{key}{name}" for name in names)] for key in range(9)]
    hbase.client.put(table, {r[0].encode(): {f"f1:{n}".encode(): f"{r[0]}{n}".encode() for n in names} for r in rows})
    assert sh.out("hbase2csv $HB") == to_csv([["row_key", *names], *rows])
    assert sh.out("hbase2csv $HB --columns c699,c000") == to_csv(
        [["row_key", "c699", "c000"], *([r[0], r[-1], r[1]] for r in rows)]
    )


def test_bytes_that_are_not_text_need_hex(hbase, table, sh):
    hbase.client.put(table, {b"\xff\x01": {b"f1:n": b"\x00\x00\x00\xc8", b"f1:v": b"text"}})
    result = sh.run("hbase2csv $HB")
    assert result.status == 1 and "--hex" in result.err
    assert sh.out("hbase2csv $HB --hex row_key,n") == "row_key,n,v\n0xFF01,0x000000C8,text\n"


def test_binary_keys_and_bounds(hbase, table, sh):
    keys = sorted(
        [
            b"a",
            b"a\x80",
            b"a\xc3",
            b"a\xc3\xa9",
            b"a\xff",
            b"a\xff\xff",
            b"b",
            b"\x80",
            "丿1".encode(),
            "乀".encode(),
            b"\xff\x00",
        ]
    )
    hbase.client.put(table, {key: {b"f1:v": b"x"} for key in keys})
    for options, expected in [
        ("", keys),
        (r"--start-row $'a\xc3' --stop-row $'a\xff\xff'", [b"a\xc3", b"a\xc3\xa9", b"a\xff"]),
        (r"--stop-row $'\xff'", keys[:-1]),
        (r"--row-prefix $'a\xff'", [b"a\xff", b"a\xff\xff"]),
        (r"--start-row $'\xff\x01'", []),
        ("--row-prefix 丿", ["丿1".encode()]),
    ]:
        lines = sh.out(f"hbase2csv $HB {options} --hex row_key -s row_key").splitlines()
        assert [bytes.fromhex(line[2:]) for line in lines[1:]] == expected, options


def test_rows_of_any_size(hbase, table, sh):
    """The stateless scan sends blocks of ten rows, each after the low 16 bits of its size."""
    # These sizes make a row of exactly 2^16 bytes, and block sizes whose first byte equals the tag of a row.
    sizes = [*range(65_490, 65_530), *range(200, 260), 300_000, 0]
    rows = [[f"{index:03}", "v" * size] for index, size in enumerate(sizes)]
    hbase.client.put(table, {key.encode(): {b"f1:v": value.encode()} for key, value in rows})
    assert sh.out("hbase2csv $HB") == to_csv([["row_key", "v"], *rows])
    for index in range(40):
        assert sh.out(f"hbase2csv $HB --start-row {index:03} --stop-row {index + 1:03}") == to_csv(
            [["row_key", "v"], rows[index]]
        )


@pytest.mark.parametrize("options", ["", "--row-prefix 0"])
def test_a_scan_of_a_growing_table_terminates(hbase, table, sh, options):
    is_stopped = threading.Event()
    written_keys = []

    def append_rows():
        for index in itertools.count():
            hbase.client.put(table, {b"%08d" % index: {b"f1:v": b"x"}})
            written_keys.append(f"{index:08}")
            if is_stopped.is_set():
                return

    writer = threading.Thread(target=append_rows)
    writer.start()
    try:
        wait_until(lambda: len(written_keys) >= 100, "the table has rows")
        keys = sh.out(f"hbase2csv $HB {options} --retries 0 -s row_key").splitlines()[1:]
    finally:
        is_stopped.set()
        writer.join()
    assert len(keys) >= 100 and keys == written_keys[: len(keys)]


@pytest.mark.parametrize("is_last_region", [True, False])
def test_an_unreadable_region_is_not_the_end_of_the_table(hbase, new_table, scan_gateway, sh, is_last_region):
    hbase.client.run_command("create-split", new_table, "f1", "m", "t")
    keys = [*(f"a{index:02}" for index in range(25)), "n", "z"]
    hbase.client.put(new_table, {key.encode(): {b"f1:v": b"1"} for key in keys})
    url = scan_gateway.url
    if scan_gateway is hbase.gateway:
        url = f"{hbase.fail_fast_tls_gateway.url} --ssl-ca {hbase.authority.path}"
    scan = f"hbase2csv --hbase-url {url} --hbase-table {new_table} -s row_key"
    assert sh.out(scan).split() == ["row_key", *keys]
    hbase.client.run_command("close-region", new_table, "t" if is_last_region else "m")
    assert sh.run(f"{scan} --retries 1 -o out.csv").status == 1
    assert not (sh.folder / "out.csv").exists()
    assert sh.out(f"{scan} --stop-row b").split() == ["row_key", *keys[:-2]]


def test_a_scan_ends_when_its_last_row_has_been_deleted(hbase, new_table, sh):
    hbase.client.run_command("create-split", new_table, "f1", "m")
    rows = {b"%04d" % index: {b"f1:v": b"v" * 10_000} for index in range(1500)}
    hbase.client.put(new_table, rows | {b"z": {b"f1:v": b"deleted"}})
    os.mkfifo(sh.folder / "rows")
    scan = FedTool(f"hbase2csv $HB --columns v > {sh.folder}/rows", "")
    with (sh.folder / "rows").open() as output:
        assert output.readline() == "row_key,v\n"
        hbase.client.run_command("delete", new_table, "z")
        assert [line[:4].encode() for line in output] == list(rows)
    assert scan.finish().status == 0


def test_a_missing_table_is_an_error(new_table, sh):
    result = sh.run("hbase2csv $HB")
    assert (result.status, result.out) == (1, "") and f"no table '{new_table}'" in result.err
