"""What jobs write. Expected rows are worked out here in Python, or by the tools on one machine."""

import csv
import gzip
import io
import random
import re
import zlib
from collections import Counter

import pytest
from spark_servers import descendants, listening_hosts

from support.servers import wait_until

AWKWARD_CELLS = ['say "hi"', "a,b", "two\nlines", "cr\rlf\r\n", "\udcff\udcfe bad", "山西省", " 007 ", "tab\t", "nul\0"]


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\r\n").writerows(rows)
    return text.getvalue()


def rows_of(text):
    return [tuple(row) for row in csv.reader(io.StringIO(text, newline=""))]


def output_rows(sh, folder="out"):
    """The rows of all parts, each of which must start with the same header."""
    parts = [rows_of(sh.read(f"{folder}/{part.name}")) for part in sorted((sh.folder / folder).glob("part-*"))]
    (header,) = {part[0] for part in parts}
    return [header, *(row for part in parts for row in part[1:])]


def visits(count):
    chance = random.Random(count)
    return [(str(number), f"u{chance.randrange(500)}", str(chance.randrange(100))) for number in range(count)]


HEADER = ("id", "uid", "price")


def test_everything_listens_on_loopback_only(hdfs, spark):
    wait_until(lambda: len(spark.executors()) == 2, "both executors run")
    assert listening_hosts(descendants(spark.daemon.process.pid)) == {"127.0.0.1"}
    assert listening_hosts({hdfs.process.pid}) == {"127.0.0.1"}


def test_ranges_give_each_row_once_and_in_order(sh, spark):
    rows = visits(20_000)
    sh.write("my 数据/visits.csv", as_csv([HEADER, *rows]))
    result = sh.run("""hiveless-spark -i 'my 数据/visits.csv' --split-size 50K --stats -o 结果 \
        --map "csvfilter \\"price > 9 and uid != ' {} '\\" {}" """)
    assert result.status == 0, result.err
    assert output_rows(sh, "结果") == [HEADER, *(row for row in rows if int(row[2]) > 9)]
    assert "in 6 splits" in result.err
    assert sorted(path.name for path in sh.folder.iterdir()) == ["my 数据", "结果"]


def test_one_reducer_writes_the_bytes_of_a_local_run(sh, spark):
    sh.write("visits.csv", as_csv([HEADER, *visits(20_000)]))
    group = "csvgroup -g uid -a 'avg(price) as a, count(distinct price) as d, collect_list(id) as ids'"
    sh.out(
        f'hiveless-spark -i visits.csv --split-size 50K --map "{group} --partial {{}}" \
        --reduce "{group} --merge {{}}" -o out'
    )
    assert sh.read("out/part-00000") == sh.out(f"{group} visits.csv")


def test_a_shuffle_brings_each_key_to_one_reducer(sh, spark):
    rows = visits(20_000)
    sh.write("visits.csv", as_csv([HEADER, *rows]))
    sh.out("""hiveless-spark -i visits.csv --split-size 100K --map 'csvgroup -g uid --partial {}' \
        --keys uid --reducers 3 --reduce 'csvgroup -g uid --merge {}' -o out""")
    assert sorted(output_rows(sh)[1:]) == sorted((uid, str(n)) for uid, n in Counter(row[1] for row in rows).items())
    assert all(len(sh.read(f"out/part-0000{number}").splitlines()) > 100 for number in range(3))


def test_two_large_inputs_are_joined_by_shuffling_both(sh, spark, hdfs):
    left = [(str(number), f"u{number * 7 % 200_000}") for number in range(300_000)] + [("null", "")]
    right = {f"u{number}": f"name {number}" for number in range(100_000, 250_000)}
    sh.write("left.csv", as_csv([("id", "uid"), *left]))
    users = hdfs.write(
        "/join/users.tsv", "".join(["name\tuser\n", *(f"{n}\t{u}\n" for u, n in right.items())]).encode()
    )
    sh.out(f"""hiveless-spark -i left.csv --keys uid --right-input {users} --right-keys user --split-size 2500K \
        --reduce 'csvjoin --outer -c uid,user {{}} {{right}}' -o out""")
    unmatched = set(right) - {uid for _, uid in left}
    expected = [(number, uid, right.get(uid, "")) for number, uid in left] + [("", u, right[u]) for u in unmatched]
    assert sorted(output_rows(sh)[1:]) == sorted(expected)


def test_awkward_cells_cross_hdfs_and_the_shuffle_unchanged(sh, spark, hdfs):
    rows = [(key, value, str(copy)) for key in AWKWARD_CELLS for value in AWKWARD_CELLS for copy in range(2)]
    for name, half in ("a", rows[::2]), ("b", rows[1::2]):
        hdfs.write(f"/awkward/in/{name}.csv", as_csv([("k", "v", "n"), *half]).encode(errors="surrogateescape"))
    result = sh.run(f"""hiveless-spark -i {hdfs.url}/awkward/in --split-size 1K --whole-files \
        --map 'csvcat --lenient {{}}' --keys k --reduce 'csvcat --lenient {{}}' -o {hdfs.url}/awkward/out""")
    assert result.status == 0, result.err
    assert re.search(r"UTF-8.*\[hdfs://.*/awkward/in/b.csv\]", result.err)
    assert hdfs.names("/awkward") == ["in", "out"]
    assert hdfs.names("/awkward/out") == ["_SUCCESS", "part-00000", "part-00001"]
    parts = [rows_of(hdfs.read(f"/awkward/out/part-0000{n}").decode(errors="surrogateescape"))[1:] for n in (0, 1)]
    assert sorted(parts[0] + parts[1]) == sorted(rows)
    assert not {row[0] for row in parts[0]} & {row[0] for row in parts[1]}


def test_ranges_of_an_hdfs_file_may_end_in_a_long_row(sh, spark, hdfs):
    rows = [*visits(200_000), ("long", "x" * 3_000_000, "1"), *visits(1000)]
    file = hdfs.write("/ranges/visits.csv", as_csv([HEADER, *rows]).encode())
    sh.out(f"hiveless-spark -i {file} --split-size 1M -o out")
    assert sh.out("csvcat out") == as_csv([HEADER, *rows]).replace("\r\n", "\n")


def test_a_table_folder_keeps_its_schema_partitions_and_compression(sh, spark, hdfs):
    hdfs.write("/sales/_schema.hql", b"create table sales (id int, note string) partitioned by (place string);")
    hdfs.write("/sales/_SUCCESS", b"not rows")
    hdfs.write("/sales/place=a%2Fb/000000_0.gz", gzip.compress(b"".join(b"%d\x01z\n" % n for n in range(1000))))
    hdfs.write("/sales/place=山西/000000_0", b"07\x01plain\n" * 200)
    hdfs.write("/sales/place=山西/000001_0.deflate", zlib.compress(b"07\x01plain\n" * 300, level=0))
    sh.out(f"""hiveless-spark -i {hdfs.url}/sales {hdfs.url}/sales/place=山西 --split-size 1K \
        --map 'csvcat {{}} --to csv' -o out""")
    expected = [(str(number), "z", "a/b") for number in range(1000)] + [("7", "plain", "山西")] * 1000
    assert output_rows(sh) == [("id", "note", "place"), *expected]


def test_small_tables_are_shipped(sh, spark, hdfs):
    sh.write("visits.csv", "id,uid\n" + "1,a\n2,b\n" * 200)
    sh.write("tables/the users.csv", "uid,city\nb,x\n")
    cities = hdfs.write("/small/cities.csv", "city,name\nx,太原\n".encode("gbk"))
    sh.out(f"""hiveless-spark -i visits.csv --split-size 1K --ship 'tables/the users.csv' {cities} -o out \
        --map 'csvjoin -c uid {{}} "tables/the users.csv" | csvjoin -c city --right-encoding gbk - {cities}'""")
    assert output_rows(sh) == [("id", "uid", "city", "name"), *[("2", "b", "x", "太原")] * 200]


def test_programs_use_no_library_of_the_executor(sh, spark):
    sh.write("gbk.csv", "省\n山西\n".encode("gbk"))
    sh.out("hiveless-spark -i gbk.csv --map 'LD_DEBUG=libs csvcat -e gbk {} 2>&1' -o out")
    trace = sh.read("out/part-00000")
    # The starter script's shell comes first in the trace.
    libraries = re.findall(r"calling init: (\S+)", trace.split("transferring control", 1)[1])
    assert "山西" in trace
    assert {"libc.so.6", "GBK.so"} <= {library.rpartition("/")[2] for library in libraries}
    assert [library for library in libraries if "/_task/bundle/" not in library] == []


@pytest.mark.parametrize("files", [{}, {"empty/000000_0": ""}])
def test_an_input_without_rows_still_gives_its_total(sh, spark, files):
    (sh.folder / "empty").mkdir()
    for name, text in files.items():
        sh.write(name, text)
    sh.out("hiveless-spark -i empty --map 'csvgroup --names a --partial {}' --reduce 'csvgroup --merge {}' -o out")
    assert sh.read("out/part-00000") == "count\n0\n"
