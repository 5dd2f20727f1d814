"""Parquet and ORC files, exchanged with pyarrow and DuckDB."""

import json
import random
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pytest
from pyarrow import orc, parquet

from support.shell import Shell

FORMATS = ["parquet", "orc"]

# For each column: its Hive type, its Arrow type, and two values with their JSON. A third row is NULL.
COLUMNS: dict[str, tuple[str, pa.DataType, list[Any], list[Any]]] = {
    "flag": ("boolean", pa.bool_(), [True, False], [True, False]),
    "tiny": ("tinyint", pa.int8(), [-128, 127], [-128, 127]),
    "small": ("smallint", pa.int16(), [-32768, 1], [-32768, 1]),
    "medium": ("int", pa.int32(), [-(2**31), 7], [-(2**31), 7]),
    "big": ("bigint", pa.int64(), [2**63 - 1, -1], [2**63 - 1, -1]),
    "single": ("float", pa.float32(), [0.25, -1.5], [Decimal("0.25"), Decimal("-1.5")]),
    "ratio": ("double", pa.float64(), [0.1, 1e100], [Decimal("0.1"), Decimal("1e100")]),
    "price": ("decimal(7,2)", pa.decimal128(7, 2), *2 * [[Decimal("-19.99"), Decimal(3)]]),
    "amount": ("decimal(18,4)", pa.decimal128(18, 4), *2 * [[Decimal("-99999999999999.9999"), Decimal("0.5")]]),
    "total": ("decimal(38,20)", pa.decimal128(38, 20), *2 * [[Decimal("-123456789012345678.5"), Decimal("1e-20")]]),
    "name": ("string", pa.string(), *2 * [['北京,\n"x"', ""]]),
    "payload": ("binary", pa.binary(), [b"\xff\x00a", b"a"], ["/wBh", "YQ=="]),
    "sold": ("date", pa.date32(), [date(1, 1, 1), date(9999, 12, 31)], ["0001-01-01", "9999-12-31"]),
    "seen": (
        "timestamp",
        pa.timestamp("us"),
        [datetime(2020, 2, 29, 1, 2, 3, 456789), datetime(1960, 1, 1, 23, 59, 59)],
        ["2020-02-29 01:02:03.456789", "1960-01-01 23:59:59"],
    ),
    "sizes": ("array<array<int>>", pa.list_(pa.list_(pa.int32())), *2 * [[[[1, None], None, []], []]]),
    "tags": (
        "map<string,bigint>",
        pa.map_(pa.string(), pa.int64()),
        [[("a", 1), ("b", None)], []],
        [{"a": 1, "b": None}, {}],
    ),
    "owner": (
        "struct<id:int,names:array<string>>",
        pa.struct([("id", pa.int32()), ("names", pa.list_(pa.string()))]),
        *2 * [[{"id": 1, "names": ["x", None]}, {"id": None, "names": None}]],
    ),
}
TYPED_TABLE = pa.table({name: pa.array([*values, None], kind) for name, (_, kind, values, _) in COLUMNS.items()})
TYPED_ROWS = [{name: [*column[3], None][index] for name, column in COLUMNS.items()} for index in range(3)]


def write_table(table: pa.Table, path: Path, **options: Any) -> None:
    (orc if path.suffix == ".orc" else parquet).write_table(table, path, **options)


def read_table(path: Path) -> pa.Table:
    return (orc if path.read_bytes().startswith(b"ORC") else parquet).read_table(path)


def read_json_rows(sh: Shell, command: str) -> list[dict[str, Any]]:
    return [json.loads(line, parse_float=Decimal) for line in sh.out(f"{command} --to jsonl").splitlines()]


def make_long_table(row_count: int) -> pa.Table:
    generator = random.Random(row_count)
    return pa.table(
        {
            "id": range(row_count),
            "code": [generator.choice([None, "a", "é", ""]) for _ in range(row_count)],
            "word": [None if index % 7 == 0 else f"w{generator.getrandbits(40)}" for index in range(row_count)],
            "pair": [[index, -index] for index in range(row_count)],
        }
    )


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("t.parquet", {}),
        ("t.parquet", {"use_dictionary": False, "compression": "zstd", "data_page_version": "2.0"}),
        (
            "t.parquet",
            {"use_deprecated_int96_timestamps": True, "store_decimal_as_integer": True, "compression": "gzip"},
        ),
        ("t.orc", {}),
        ("t.orc", {"compression": "zlib", "file_version": "0.11"}),
    ],
)
def test_reads_every_type(sh: Shell, name: str, options: dict[str, Any]) -> None:
    write_table(TYPED_TABLE, sh.folder / name, **options)
    assert read_json_rows(sh, f"csvcat {name}") == TYPED_ROWS


@pytest.mark.parametrize("extension", FORMATS)
def test_writes_every_type(sh: Shell, extension: str) -> None:
    write_table(TYPED_TABLE, sh.folder / "in.parquet")
    declarations = ", ".join(f"{name} {column[0]}" for name, column in COLUMNS.items())
    sh.out(f"csvcat in.parquet -o out.{extension}")
    sh.out(
        f"""hiveless --warehouse w -e "create table t ({declarations}) stored as {extension};
        load data local inpath 'in.parquet' into table t; create table u like t; insert into u select * from t" """
    )
    for path in [sh.folder / f"out.{extension}", sh.folder / "w/u/000000_0"]:
        assert read_table(path).cast(TYPED_TABLE.schema).equals(TYPED_TABLE)
        if extension == "parquet":
            query = "FROM read_parquet(?)"
            expected = duckdb.execute(query, [str(sh.folder / "in.parquet")]).fetchall()
            assert duckdb.execute(query, [str(path)]).fetchall() == expected


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("t.parquet", {"row_group_size": 9000, "data_page_size": 3000, "dictionary_pagesize_limit": 20_000}),
        (
            "t.parquet",
            {"use_dictionary": False, "column_encoding": {"word": "DELTA_BYTE_ARRAY"}, "data_page_size": 9000},
        ),
        ("t.orc", {"stripe_size": 100_000, "row_index_stride": 1000, "compression": "snappy"}),
    ],
)
def test_columns_that_skip_batches_and_pages_stay_aligned(sh: Shell, name: str, options: dict[str, Any]) -> None:
    table = make_long_table(20_000)
    write_table(table, sh.folder / name, **options)
    rows = table.to_pylist()
    expected = [row for row in rows if row["id"] % 8500 in range(4090, 4100) or row["id"] > 19_990]
    for limits in ["-j 1", "-j 3 --memory 1M"]:
        assert read_json_rows(sh, f"csvcat {limits} {name}") == rows
        assert (
            read_json_rows(sh, f"csvfilter {limits} 'id % 8500 between 4090 and 4099 or id > 19990' {name}") == expected
        )


@pytest.mark.plain_build
@pytest.mark.parametrize("extension", FORMATS)
def test_row_groups_do_not_depend_on_threads_or_memory(sh: Shell, extension: str) -> None:
    table = make_long_table(300_000)
    write_table(table, sh.folder / "in.parquet")
    sh.out(f"csvcat -j 1 --memory 2M in.parquet -o a.{extension} && csvcat -j 4 in.parquet -o b.{extension}")
    sh.out(f"cmp a.{extension} b.{extension}")
    assert read_table(sh.folder / f"b.{extension}").cast(table.schema).equals(table)


@pytest.mark.parametrize("extension", FORMATS)
def test_statistics_skip_only_row_groups_without_matches(sh: Shell, extension: str) -> None:
    numbers = range(6000)
    table = pa.table(
        {
            "n": numbers,
            "s": [str(number) for number in numbers],
            "x": [float("nan") if number == 5 else float(number) for number in numbers],
            "d": pa.array([None if number < 2048 else number for number in numbers], pa.date32()),
        }
    )
    path = sh.folder / f"t.{extension}"
    write_table(table, path, **({"row_group_size": 1024} if extension == "parquet" else {"stripe_size": 1}))
    sh.out(f"csvcat {path.name} -o t.csv")
    conditions = ["n = 1024", "1023 >= n", "n < 1024 or n > 5998", "n in (1, 5000)", "not n < 5990", "n <> 0"]
    conditions += ["s = '999'", "s > 5990", "x > 5990", "x < 3", "d is null", "d between '1980-01-01' and '1980-01-03'"]
    for condition in conditions:
        command = 'csvfilter -s n "$CONDITION"'
        expected = sh.out(
            f"{command} --types 'n bigint, s string, x double, d date' t.csv", env={"CONDITION": condition}
        )
        assert sh.out(f"{command} {path.name}", env={"CONDITION": condition}) == expected, condition

    # A damaged first row group goes unnoticed only if it is skipped.
    damaged = bytearray(path.read_bytes())
    damaged[14:8000] = b"\xff" * 7986
    path.write_bytes(damaged)
    assert sh.run(f"csvcat {path.name}").status == 1
    assert sh.out(f"csvfilter -s n 'n = 5999' {path.name}") == "n\n5999\n"


@pytest.mark.parametrize("options", [{"compression": "zlib"}, {"file_version": "0.11"}])
def test_reads_orc_timestamps_beyond_the_range_of_nanoseconds(sh: Shell, options: dict[str, Any]) -> None:
    generator = random.Random(1)
    last_second = 253_402_300_799
    seconds = [last_second] * 5 + [None] * 20 + [-last_second // 5 + 60 * index for index in range(600)]
    seconds += [generator.randrange(last_second if index % 100 == 0 else 100) for index in range(2000)]
    seconds += [1_500_000_000 + index * index for index in range(600)]
    microseconds = [
        None if second is None else second * 10**6 + (second > 0) * (second % 3) * 1500 for second in seconds
    ]
    table = pa.table({"t": pa.array(microseconds, pa.timestamp("us"))})
    write_table(table, sh.folder / "t.orc", **options)
    sh.out("csvcat t.orc -o t.parquet")
    assert read_table(sh.folder / "t.parquet").equals(table)


@pytest.mark.parametrize("codec", ["zstd", "zlib", "snappy", "lz4"])
def test_reads_compressed_orc_metadata(sh: Shell, codec: str) -> None:
    """So many similar columns make the stripe's footer and the statistics compressible."""
    columns = {f"c{index}": [1, 2] for index in range(200)}
    times = [datetime(2020, 1, 2), datetime(2021, 3, 4)]
    orc.write_table(pa.table({**columns, "t": times}), sh.folder / "t.orc", compression=codec)
    assert sh.out("csvfilter 'c7 > 1' -s t t.orc") == "t\n2021-03-04 00:00:00\n"


def test_reads_int96_beyond_the_range_of_nanoseconds(sh: Shell) -> None:
    moment = datetime(9999, 12, 31, 23, 59, 59, 1)
    write_table(
        pa.table({"t": [moment], "a": [[moment]]}), sh.folder / "t.parquet", use_deprecated_int96_timestamps=True
    )
    assert read_json_rows(sh, "csvcat t.parquet") == [{"t": str(moment), "a": [str(moment)]}]


def test_reads_types_that_hive_lacks(sh: Shell) -> None:
    columns = {
        "u": pa.array([2**64 - 1], pa.uint64()),
        "v": pa.array([2**32 - 1], pa.uint32()),
        "time": pa.array([3_723_000], pa.time32("ms")),
        "category": pa.array(["a"]).dictionary_encode(),
        "nothing": pa.nulls(1),
    }
    write_table(pa.table(columns), sh.folder / "t.parquet")
    expected = {"u": 2**64 - 1, "v": 2**32 - 1, "time": "01:02:03.000", "category": "a", "nothing": None}
    assert read_json_rows(sh, "csvcat t.parquet") == [expected]


@pytest.mark.parametrize("extension", FORMATS)
def test_a_truncated_or_damaged_file_never_crashes(sh: Shell, extension: str) -> None:
    path = sh.folder / f"t.{extension}"
    write_table(make_long_table(300), path, compression="zstd")
    original = path.read_bytes()
    for size in [0, 3, 100, len(original) // 2, len(original) - 1]:
        path.write_bytes(original[:size])
        result = sh.run(f"csvcat {path.name}")
        assert (result.status, result.out) == (1, "")
        assert path.name in result.err
    for offset in range(5, len(original), len(original) // 12):
        path.write_bytes(original[:offset] + b"\xff" * 9 + original[offset + 9 :])
        result = sh.run(f"csvcat --to jsonl {path.name}")
        assert (result.status == 1 and path.name in result.err) or (
            result.status == 0 and result.out.count("\n") == 300
        )


def test_a_tool_that_reads_text_does_not_load_arrow(sh: Shell) -> None:
    sh.write("t.csv", "a\n1\n")
    assert sh.out("HIVELESS_ARROW_DIRECTORY=missing csvcat t.csv") == "a\n1\n"
    result = sh.run("HIVELESS_ARROW_DIRECTORY=missing csvcat t.csv -o t.parquet")
    assert result.status == 1
    assert "missing/libhiveless_arrow.so" in result.err


@pytest.mark.parametrize(("zone", "expected"), [("America/New_York", "08:00:00"), ("GMT+05:30", "17:30:00")])
def test_a_table_has_the_local_times_of_its_writer(sh: Shell, zone: str, expected: str) -> None:
    table = pa.table({"t": [datetime(2020, 7, 1, 12)]}, metadata={"writer.time.zone": zone})
    write_table(table, sh.folder / "t.parquet", use_deprecated_int96_timestamps=True)
    sh.out("csvdescribe --ddl t.parquet -o t.hql")
    assert sh.out("csvcat t.parquet") == "t\n2020-07-01 12:00:00\n"
    assert sh.out("csvcat --schema t.hql t.parquet") == f"t\n2020-07-01 {expected}\n"


def test_reads_nested_orc_timestamps_beyond_the_range_of_nanoseconds(sh: Shell) -> None:
    times = [datetime(9999, 12, 31, 23, 59, 59), None, datetime(1, 1, 1), datetime(2020, 1, 2, 3, 4, 5, 678901)]
    periods = [
        None if index % 5 == 0 else {"ends": times[: index % 7], "start": times[index % 4]} for index in range(30_000)
    ]
    time_type = pa.timestamp("us")
    period_type = pa.struct([("ends", pa.list_(time_type)), ("start", time_type)])
    table = pa.table({"id": range(len(periods)), "period": pa.array(periods, period_type)})
    write_table(table, sh.folder / "t.orc", compression="zlib")
    sh.out("csvcat t.orc -o copy.orc && csvfilter 'id < 9 or id >= 29000' copy.orc -o t.parquet")
    assert read_table(sh.folder / "t.parquet")["period"].to_pylist() == periods[:9] + periods[29_000:]


def query_table(sh: Shell, columns: str, stored_as: str, query: str = "select * from t") -> str:
    """Runs `query` on a table `t` over the file t.parquet or t.orc."""
    load = f"create table t ({columns}) stored as {stored_as}; load data local inpath 't.{stored_as}' into table t"
    return sh.out(f'hiveless -S -e "{load}; {query}"')


def test_a_table_reads_unsigned_integers_as_signed_ones(sh: Shell) -> None:
    """The expected values follow Hive's ETypeConverter."""
    table = pa.table({"a": pa.array([255, 7], pa.uint8()), "b": pa.array([2**31 - 1, 2**31], pa.uint32())})
    write_table(table, sh.folder / "t.parquet")
    assert sh.out("csvcat t.parquet") == "a,b\n255,2147483647\n7,2147483648\n"
    assert query_table(sh, "a tinyint, b bigint", "parquet") == "NULL\t2147483647\n7\tNULL\n"


def test_a_table_reads_an_orc_float_as_a_double(sh: Shell) -> None:
    values = pa.array([0.1], pa.float32())
    write_table(pa.table(dict.fromkeys("abc", values)), sh.folder / "t.orc")
    assert query_table(sh, "a double, b string, c boolean", "orc") == "{0}\t{0}\tfalse\n".format(values[0].as_py())


def test_a_table_reads_orc_booleans_and_binary_values_as_text(sh: Shell) -> None:
    """The expected values follow ORC's ConvertTreeReaderFactory."""
    flags, blobs = pa.array([True, False, None]), pa.array([b"n)\xda\x0f", b"", None])
    members = pa.StructArray.from_arrays([flags, blobs], ["x", "y"])
    write_table(pa.table({"a": flags, "b": blobs, "c": blobs, "d": members}), sh.folder / "t.orc")
    assert query_table(sh, "a string, b string, c varchar(4), d struct<x:string,y:string>", "orc").splitlines() == [
        'TRUE\t6e 29 da 0f\t6e 2\t{"x":"TRUE","y":"6e 29 da 0f"}',
        'FALSE\t\t\t{"x":"FALSE","y":""}',
        'NULL\tNULL\tNULL\t{"x":null,"y":null}',
    ]


@pytest.mark.parametrize(("is_proleptic", "expected"), [("false", "0001-01-03"), ("true", "0001-01-01")])
def test_a_table_has_the_dates_of_its_writers_calendar(sh: Shell, is_proleptic: str, expected: str) -> None:
    """The Gregorian 1 January of the year 1 is the Julian 3 January."""
    table = pa.table({"d": [date(1, 1, 1), date(1582, 10, 15)]}, metadata={"writer.date.proleptic": is_proleptic})
    write_table(table, sh.folder / "t.parquet", row_group_size=1)
    query = f"select * from t where d >= '{expected}'"
    assert query_table(sh, "d date", "parquet", query) == f"{expected}\n1582-10-15\n"


def write_like_hive_2(sh: Shell, table: pa.Table) -> None:
    """Writes t.parquet with INT96 timestamps, a Java writer's name, and no zone or calendar."""
    path = sh.folder / "t.parquet"
    write_table(table, path, use_deprecated_int96_timestamps=True)
    path.write_bytes(path.read_bytes().replace(b"parquet-cpp-arrow version", b"parquet-mr version 1.8.1 "))


def test_a_setting_selects_the_calendar_of_a_file_that_names_none(sh: Shell) -> None:
    write_like_hive_2(sh, pa.table({"d": [date(1, 1, 1)]}))
    setting = "set hive.parquet.date.proleptic.gregorian.default=true"
    assert query_table(sh, "d date", "parquet", f"select * from t; {setting}; select * from t").split() == [
        "0001-01-03",
        "0001-01-01",
    ]
    result = sh.run(f"hiveless -e '{setting}; explain pipeline select * from t'")
    assert result.status == 1
    assert "settings for calendars" in result.err


def test_scripts_tools_and_printed_pipes_shift_timestamps_alike(sh: Shell) -> None:
    """Shanghai is 8 hours ahead of UTC, and its mean time until 1901 was 8:05:43."""
    write_like_hive_2(sh, pa.table({"t": [datetime(2020, 7, 1, 12), datetime(1800, 1, 1)]}))
    expected = "2020-07-01 20:00:00\n1800-01-01 08:00:00\n"
    zone = "set hive.local.time.zone=Asia/Shanghai"
    assert query_table(sh, "t timestamp", "parquet", f"{zone}; select * from t") == expected
    assert sh.out("TZ=Asia/Shanghai csvcat warehouse/t") == "t\n" + expected
    assert sh.out(f"export TZ=UTC; hiveless -S -e '{zone}; explain pipeline select * from t' | bash") == expected
    new_rules = "set hive.parquet.timestamp.legacy.conversion.enabled=false"
    assert sh.out(f"hiveless -S -e '{zone}; {new_rules}; select min(t) from t'") == "1800-01-01 08:05:43\n"


def test_a_setting_shifts_the_timestamps_of_other_writers(sh: Shell) -> None:
    table = pa.table({"t": [datetime(2020, 7, 1, 12)]})
    write_table(table, sh.folder / "t.parquet", use_deprecated_int96_timestamps=True)
    script = "set hive.local.time.zone=Asia/Shanghai; select * from t; set hive.parquet.timestamp.skip.conversion=false"
    actual = query_table(sh, "t timestamp", "parquet", f"{script}; select * from t")
    assert actual == "2020-07-01 12:00:00\n2020-07-01 20:00:00\n"


@pytest.mark.parametrize(("setting", "unit", "expected"), [("millis", "ms", 1123), ("nanos", "ns", 1123456789)])
def test_a_setting_writes_int64_timestamps(sh: Shell, setting: str, unit: str, expected: int) -> None:
    settings = f"set hive.parquet.write.int64.timestamp=true; set hive.parquet.timestamp.time.unit={setting}"
    create = "create table t stored as parquet as select timestamp '1970-01-01 00:00:01.123456789' as t"
    sh.out(f'hiveless -S -e "{settings}; {create}"')
    column = parquet.read_table(sh.folder / "warehouse/t")["t"]
    assert (column.type, column[0].value) == (pa.timestamp(unit), expected)
