"""A value is stored as it is, or refused with its row."""

import csv
import io
import struct

import pytest

from support.tables import to_csv

TEXTS = [
    *["", " ", "NULL", "null", "上海市", "😀👩‍👩‍👧", "a\tb", "a\nb", "a\r\nb", "\r", "\x01", "\x1a", "a\0b"],
    *["\\", "a\\", "\\\\N", "\\t", "\\n", "'", "''", '"', "`", "%_", "\\'", "'); drop table t; --", "x" * 70_000],
]


def test_special_characters_round_trip(db_per_load_mode, sh):
    db_per_load_mode.sql("create table t (id int, v mediumtext)")
    rows = [[str(number), text] for number, text in enumerate([*TEXTS, "\\N"])]
    sh.write("t.csv", to_csv([["id", "v"], *rows]))
    sh.out("csv2mysql $DB --table t t.csv")
    assert db_per_load_mode.texts("t", "v") == [[text] for text in [*TEXTS, None]]
    assert sh.out("mysql2csv $DB --table t") == sh.read("t.csv")


@pytest.mark.parametrize("mode", ["updateonly", "allowinsert"])
def test_special_characters_stay_data_in_keys_and_updates(db, sh, mode):
    keys = TEXTS[:-1]
    sh.write("old.csv", to_csv([["k", "id", "v"], *([key, str(n), "old"] for n, key in enumerate(keys))]))
    sh.write("new.csv", to_csv([["k", "v"], *([key, key] for key in keys)]))
    sh.out("csv2mysql $DB --table t --create-table --primary-key k --types 'id int' old.csv")
    sh.out(f"csv2mysql $DB --table t --update-key k --update-mode {mode} new.csv")
    assert db.texts("t", "k", "v") == [[key, key] for key in keys]


def test_odd_names_stay_names(db_per_load_mode, sh):
    names = ["select", "a b", "省份", "x`y", "it's", 'q"', "a,b", "a.b", "back\\slash", "{0}", "`); drop table t; --"]
    sh.write("t.csv", to_csv([names, [str(n) for n in range(len(names))]]))
    table = {"TABLE": "订单 `a`.'b'"}
    sh.out('csv2mysql $DB --table "$TABLE" --create-table t.csv', env=table)
    assert db_per_load_mode.sql("show tables") == [[table["TABLE"]]]
    assert sh.out('mysql2csv $DB --table "$TABLE"', env=table) == sh.read("t.csv")
    assert (
        sh.out("mysql2csv $DB --table \"$TABLE\" --columns '省份,`a,b`,`x``y`'", env=table) == '省份,"a,b",x`y\n2,6,3\n'
    )


# The column's type, the cell, and what the server's client prints.
STORED = [
    ("int", "007", "7"),
    ("int", "8960.0", "8960"),
    ("int", "1e3", "1000"),
    ("int", "", "NULL"),
    ("bigint", "-9223372036854775808", "-9223372036854775808"),
    ("bigint unsigned", "18446744073709551615", "18446744073709551615"),
    ("boolean", "TRUE", "1"),
    ("decimal(5,2)", "-1.500", "-1.50"),
    ("decimal(65,30)", f"{'9' * 35}.{'1' * 30}", f"{'9' * 35}.{'1' * 30}"),
    ("double", "0.30000000000000004", "0.30000000000000004"),
    ("double", "0.10000000000000001", "0.1"),
    ("double", "1e-300", "1e-300"),
    ("float", "1.25", "1.25"),
    ("date", "2014年12月9日", "2014-12-09"),
    ("date", "2014/12/9 00:00:00", "2014-12-09"),
    ("datetime", "2014-12-06 02", "2014-12-06 02:00:00"),
    ("datetime(3)", "2014-12-06T02:03:04.5", "2014-12-06 02:03:04.500"),
    ("time(1)", "-100:02:03.40", "-100:02:03.4"),
    ("year", "2014", "2014"),
    ("enum('1','it''s','a,b')", "it's", "it's"),
    ("enum('2','1')", "1", "1"),
    ("set('a','b')", "a,b", "a,b"),
    ("varchar(2)", "上海", "上海"),
    ("varchar(2) character set gbk", "上海", "上海"),
    ("varchar(2)", "", ""),
]


def test_values_that_fit_are_stored(db_per_load_mode, sh):
    db_per_load_mode.sql(f"create table t ({', '.join(f'c{n} {kind}' for n, (kind, _, _) in enumerate(STORED))})")
    sh.out("csv2mysql $DB --table t", to_csv([[f"c{n}" for n in range(len(STORED))], [cell for _, cell, _ in STORED]]))
    assert db_per_load_mode.sql("select * from t") == [[stored for _, _, stored in STORED]]


# The column's type, a cell that fits, and one that the server would change or refuse.
CHANGED = [
    *[("int", "1", bad) for bad in ["6.5", "12abc", "n/a", "2147483648", "1e30", " 1", "0x10", "1 or 1"]],
    ("int unsigned", "1", "-1"),
    ("int not null default 0", "1", ""),
    ("bit(3)", "7", "8"),
    *[("decimal(5,2)", "1", bad) for bad in ["1.005", "1000", "1e999999999"]],
    *[("double", "1", bad) for bad in ["9007199254740993", "1e400", "1e-400", "NaN"]],
    ("float", "1", "16777217"),
    ("float(5,2)", "1", "1.005"),
    *[("date", "2014-12-09", bad) for bad in ["2014-02-30", "14-12-09", "2014-12-09 10:30:00"]],
    *[("datetime", "2014-12-09", bad) for bad in ["2014-12-09 10:30:00.6", "2014-12-09T10:30:00+08:00"]],
    ("timestamp null", "2014-12-09", "1960-01-01"),
    *[("time", "10:30", bad) for bad in ["1030", "10:30:00.5", "900:00:00"]],
    ("year", "2014", "14"),
    *[("enum('a','b')", "a", bad) for bad in ["2", "c", "A"]],
    ("set('a','b')", "a", "3"),
    *[("varchar(2)", "上海", bad) for bad in ["上海市", "ab "]],
    ("varchar(9) not null default ''", "a", "\\N"),
    ("char(3)", "a", "a "),
    ("tinytext", "a", "上" * 100),
    ("binary(2)", "ab", "a"),
    ("varchar(9) character set utf8mb3", "上", "😀"),
    ("varchar(9) character set latin1", "é", "上"),
    ("json", "{}", "{"),
]


def test_a_value_that_would_change_is_refused_with_its_line(db_per_load_mode, sh):
    columns = {kind: f"c{n}" for n, (kind, _, _) in enumerate(CHANGED)}
    db_per_load_mode.sql(f"create table t (id int, {', '.join(f'{name} {kind}' for kind, name in columns.items())})")
    for kind, good, bad in CHANGED:
        rows = [["id", columns[kind]], ["1", good], ["2", good], ["3", bad], ["4", good]]
        result = sh.run("csv2mysql $DB --table t", to_csv(rows))
        assert result.status == 1 and "line 4" in result.err, (kind, bad, result.err)
    assert db_per_load_mode.sql("select count(*) from t") == [["0"]]


def test_rejects_sets_aside_the_values_that_do_not_fit(db, sh):
    db.sql("create table t (id int, v varchar(2))")
    sh.out("csv2mysql $DB --table t --rejects bad.csv", "id,v\n1,a\n2.5,b\n3,long\n4,d\n")
    assert db.sql("select * from t") == [["1", "a"], ["4", "d"]]
    assert "2.5,b" in sh.read("bad.csv") and "3,long" in sh.read("bad.csv")


def test_lenient_does_not_excuse_what_the_table_cannot_hold(db, sh):
    db.sql("create table t (id int, v varchar(2))")
    for row in [b"1,long", b"1,\xe4", b"x,a"]:
        assert "line 2" in sh.run("csv2mysql $DB --table t --lenient", b"id,v\n" + row + b"\n").err


def test_the_readers_nulls_are_not_empty_text(db, sh):
    db.sql("create table t (id int, v text)")
    sh.out("csv2mysql $DB --table t --lenient --null-value NA", "id,v\n1,NA\n2\n3,\n")
    assert db.texts("t", "v") == [[None], [None], [""]]
    rows = "id,v\n1,NA\n2\n3,\n4,\\N\n5,null\n"
    sh.out("csv2mysql $DB --table t --replace --lenient --null-value NA --input-null-string null", rows)
    assert db.texts("t", "v") == [[None], [None], [""], ["\\N"], [None]]


def test_zero_is_not_replaced_in_an_auto_increment_column(db_per_load_mode, sh):
    db_per_load_mode.sql("create table t (id int auto_increment primary key, v text)")
    sh.out("csv2mysql $DB --table t", "id,v\n0,a\n,b\n")
    assert db_per_load_mode.sql("select * from t") == [["0", "a"], ["1", "b"]]


def test_bits_and_bytes_round_trip(db_per_load_mode, sh):
    db_per_load_mode.sql("create table t (id int, b bit(64), v blob, f binary(2))")
    text = f"id,b,v,f\n1,{2**64 - 1},0x00FF5C090A27,0xE400\n2,49,0x,\\N\n3,\\N,\\N,0x0000\n"
    sh.out("csv2mysql $DB --table t --binary-as-hex", text)
    assert db_per_load_mode.sql("select hex(b), hex(v), hex(f) from t") == [
        ["F" * 16, "00FF5C090A27", "E400"],
        ["31", "", "NULL"],
        ["NULL", "NULL", "0000"],
    ]
    assert sh.out("mysql2csv $DB --table t --binary-as-hex") == text
    result = sh.run("mysql2csv $DB --table t")
    assert result.status == 1 and "row 1" in result.err and "--binary-as-hex" in result.err


def test_text_that_looks_like_null_needs_another_marker(db, sh):
    db.sql(r"create table t (id int, v text); insert into t values (1, null), (2, '\\N'); create table copy like t")
    result = sh.run("mysql2csv $DB --table t")
    assert result.status == 1 and "row 2" in result.err and "--null-string" in result.err
    sh.out("mysql2csv $DB --table t --null-string NULL | csv2mysql $DB --table copy --input-null-string NULL")
    assert db.texts("copy", "v") == [[None], ["\\N"]]


def test_a_cell_that_the_output_cannot_hold_is_an_error(db, sh):
    db.sql(r"create table t (id int, v text); insert into t values (1, 'a'), (2, 'a\tb')")
    result = sh.run("mysql2csv $DB --table t --to hive --fields-terminated-by '\\t' -o t.txt")
    assert result.status == 1 and "row 2" in result.err
    assert not (sh.folder / "t.txt").exists()
    assert list(csv.reader(io.StringIO(sh.out("mysql2csv $DB --table t")))) == [["id", "v"], ["1", "a"], ["2", "a\tb"]]


def test_supplementary_characters_in_members(db_per_load_mode, sh):
    db = db_per_load_mode
    many = ", ".join(f"'m{number}'" for number in range(1500))
    db.sql(
        f"create table t (id int, a enum('😀') collate utf8mb4_general_ci, b enum({many}, '😀', '😎', '?') "
        "collate utf8mb4_bin, c set('x', '𠀀y') collate utf8mb4_bin)"
    )
    rows = 'id,a,b,c\n1,😀,😎,"x,𠀀y"\n2,\\N,?,𠀀y\n3,😀,m1499,\n'
    sh.out("csv2mysql $DB --table t", rows)
    assert db.sql("select a + 0, b + 0, c + 0 from t") == [
        ["1", "1502", "3"],
        ["NULL", "1503", "2"],
        ["1", "1500", "0"],
    ]
    assert sh.out("mysql2csv $DB --table t") == rows
    # utf8mb4_general_ci equates all emoji, so the server would store the first of these as the member.
    for cell in ["😎", "?"]:
        assert "is not a member" in sh.run("csv2mysql $DB --table t", f"a\n{cell}\n").err


def test_vectors_round_trip(db_per_load_mode, sh):
    db = db_per_load_mode
    if db.flavour == "mariadb":
        pytest.skip("MariaDB 10.11 has no VECTOR type")
    db.sql("create table t (id int, v vector(3))")
    rows = 'id,v\n1,"[1,-2.5,1e-07]"\n2,[0.12345679]\n3,\\N\n'
    sh.out("csv2mysql $DB --table t", rows)
    packed = [struct.pack("<3f", 1, -2.5, 1e-7).hex().upper(), struct.pack("<f", 0.12345679).hex().upper()]
    assert db.sql("select hex(v) from t") == [[packed[0]], [packed[1]], ["NULL"]]
    assert sh.out("mysql2csv $DB --table t") == rows
    assert sh.out("mysql2csv $DB --query \"select string_to_vector('[2]') as v\"") == "v\n[2]\n"

    as_hex = sh.out("mysql2csv $DB --table t --binary-as-hex")
    assert as_hex == f"id,v\n1,0x{packed[0]}\n2,0x{packed[1]}\n3,\\N\n"
    sh.out("csv2mysql $DB --table t --replace --binary-as-hex", as_hex)
    assert sh.out("mysql2csv $DB --table t") == rows
    for cell in ["abcd", "[]", "[1,]", "[1,2,3,4]", "[16777217]", "[1e39]", "[NaN]"]:
        assert "line 2" in sh.run("csv2mysql $DB --table t", f'v\n"{cell}"\n').err


def test_null_and_empty_text_stay_distinct_between_tables(db_per_load_mode, sh):
    db = db_per_load_mode
    db.sql("create table t (id int, v text, n int); insert into t values (1, null, null), (2, '', 0)")
    db.sql("create table copy like t")
    for middle in ["cat", "csvcat"]:
        sh.out(f"mysql2csv $DB --table t | {middle} | csv2mysql $DB --table copy --replace")
        assert db.texts("copy", "v", "n") == [[None, None], ["", "0"]]
