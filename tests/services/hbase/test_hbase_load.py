"""What csv2hbase stores, as HBase's Java client sees it."""

import tempfile
from contextlib import closing
from pathlib import Path

from services import taobao
from services.mysql.server import MysqlServer
from support.servers import LOOPBACK, Certificate
from support.tables import to_csv

LOAD = "csv2hbase $HB --column-family f1"


def encode_cells(rows):
    return {key.encode(): {f"f1:{c}".encode(): v.encode() for c, v in row.items()} for key, row in rows.items()}


def test_everything_listens_on_loopback_alone(hbase):
    for part in (hbase.server, hbase.gateway, hbase.fail_fast_tls_gateway, hbase.read_only_gateway):
        assert part.daemon.listening_hosts() == {LOOPBACK}


def test_cells_are_as_sqoop_writes_them(hbase, table, sh):
    rows = "name,id,n\n上海,10,06\n,2,\n\\N,3,7\n\\N,4,\\N\n"
    result = sh.run(f"{LOAD} --hbase-row-key id --types 'n int' -m 1 --as-textfile", rows)
    assert result.status == 0 and "1 rows were not stored" in result.err
    assert hbase.client.scan(table) == encode_cells(
        {"10": {"name": "上海", "n": "6"}, "2": {"name": ""}, "3": {"n": "7"}}
    )


def test_a_key_of_several_columns_can_also_be_stored(hbase, table, sh):
    sh.write("part", "a\t1\tx\n")
    sh.out(f"{LOAD} --export-dir part --fields-terminated-by '\\t' --columns k,n,v --hbase-row-key n,k --add-row-key")
    assert hbase.client.scan(table) == encode_cells({"1_a": {"k": "a", "n": "1", "v": "x"}})


def test_special_characters_round_trip(hbase, table, sh):
    texts = sorted(
        ["a,b", "a*", "a/b", "../schema", "%41", "a?b#c", " ", "😀", "a\tb\r\n", "\\", '"', "\0"], key=str.encode
    )
    names = ["a b", "a:b", "省,份"]
    sh.write("t.csv", to_csv([["row_key", *names], *([text] * 4 for text in texts)]))
    sh.out(f"{LOAD} t.csv")
    assert hbase.client.scan(table) == encode_cells({text: dict.fromkeys(names, text) for text in texts})
    assert sh.out("hbase2csv $HB") == sh.read("t.csv")


def test_the_last_row_for_a_key_wins(hbase, table, sh):
    rows = "k,n,rare\n" + "".join(f"{n % 97},{n},{n if n < 500 else chr(92) + 'N'}\n" for n in range(20_000))
    sh.out(f"{LOAD} --connections 8", rows, env={"HIVELESS_CHUNK_BYTES": "1500"})
    expected = {str(n % 97): {"n": str(n)} for n in range(20_000)}
    for n in range(500):
        expected[str(n % 97)]["rare"] = str(n)
    assert hbase.client.scan(table) == encode_cells(expected)


def test_a_missing_table_or_family_is_made_only_when_asked_for(hbase, new_table, sh):
    result = sh.run(LOAD, "k,v\n1,a\n")
    assert result.status == 1 and "--hbase-create-table" in result.err
    assert hbase.client.run_command("exists", new_table) == ["false"]
    sh.out(f"{LOAD} --hbase-create-table", "k,v\n1,a\n")
    assert "no column family 'f2'" in sh.run("csv2hbase $HB --column-family f2", "k,v\n1,b\n").err
    assert hbase.client.scan(new_table) == encode_cells({"1": {"v": "a"}})


def test_existing_families_keep_their_cells_and_settings(hbase, new_table, sh):
    hbase.client.run_command("create", new_table, "old")
    hbase.client.put(new_table, {b"1": {b"old:v": b"kept"}})
    for family in ("f1", "old"):
        sh.out(f"csv2hbase $HB --column-family {family} --hbase-create-table", "k,w\n1,new\n")
    assert hbase.client.run_command("families", new_table) == ["f1 keeps 1", "old keeps 3"]
    assert hbase.client.scan(new_table) == {b"1": {b"old:v": b"kept", b"old:w": b"new", b"f1:w": b"new"}}


def test_a_table_may_be_named_like_one_of_the_gateways_own_pages(hbase, sh):
    sh.out(
        f"csv2hbase --hbase-url {hbase.gateway.url}/ --hbase-table namespaces --column-family f1 --hbase-create-table",
        "k,v\n1,a\n",
    )
    assert hbase.client.scan("namespaces") == encode_cells({"1": {"v": "a"}})


def test_rows_that_hbase_cannot_hold_are_named(hbase, table, sh):
    for row in ["\\N,a", ",a", f"{'k' * 32001},a", f"k,{'v' * 10 * 2**20}"]:
        result = sh.run(LOAD, f"k,v\n{row}\n")
        assert result.status == 1 and "line 2" in result.err and "0 rows were stored" in result.err
    sh.out(f"{LOAD} --rejects bad.csv", f"k,v\n,a\n{'k' * 32000},b\n")
    assert hbase.client.scan(table) == encode_cells({"k" * 32000: {"v": "b"}})
    assert sh.out("hbase2csv $HB") == f"row_key,v\n{'k' * 32000},b\n"


def test_a_certificate_is_verified(hbase, table, sh):
    url = hbase.fail_fast_tls_gateway.url
    trusted = f"--hbase-table {table} --ssl-ca {hbase.authority.path}"
    sh.out(f"csv2hbase --hbase-url {url} {trusted} --column-family f1", "k,v\n1,a\n")
    assert sh.out(f"hbase2csv --hbase-url {url} {trusted}") == "row_key,v\n1,a\n"
    for options in [
        f"{url} --hbase-table {table}",
        f"{url} --hbase-table {table} --ssl-ca {Certificate.make(sh.folder, 'stranger').path}",
        f"{url.replace(LOOPBACK, 'localhost')} {trusted}",
    ]:
        result = sh.run(f"csv2hbase --hbase-url {options} --column-family f1", "k,v\n2,b\n")
        assert result.status == 1 and "certificate" in result.err
    assert hbase.client.scan(table) == encode_cells({"1": {"v": "a"}})


def test_the_taobao_steps(hbase, sh):
    expected = {}
    for key, *cells in taobao.sample_rows():
        present = {name: cell for name, cell in zip(taobao.COLUMNS[1:], cells, strict=True) if cell is not None}
        if key is not None and present:
            expected.setdefault(key, {}).update(present)
    keyless = sum(row[0] is None for row in taobao.sample_rows())
    url = hbase.gateway.url.replace("//", "//etl:s3cret@")

    with (
        tempfile.TemporaryDirectory(prefix="hiveless-") as directory,
        closing(MysqlServer("mariadb", Path(directory))) as mysql,
    ):
        for target, rejects in [("taobao-mysql-to-hbase", "mysql_to_hbase"), ("taobao-hbase", "hbase")]:
            settings = f'BIN="$HIVELESS_BIN" MYSQL_OPTION_FILE={mysql.option_file} HBASE_URL={url}'
            result = sh.run(f'make -f "$ROOT/Makefile.pipelines" {target} {settings}')
            assert result.status == 0, result.err
            assert "s3cret" not in result.out + result.err and "pa55" not in result.out + result.err
            assert hbase.client.scan("user_action") == encode_cells(expected)
            assert sh.read(f"out/taobao/{rejects}_rejects.csv").count("cannot be a row key") == keyless
            hbase.client.run_command("empty", "user_action")
