"""csv2mysql's ways of matching columns and of changing a table."""

import pytest

from services import taobao

PRICES = (
    "create table t (id int primary key, name varchar(20), price int); insert into t values (1, 'a', 10), (2, 'b', 20)"
)


def test_a_pasted_sqoop_command_works(db, sh):
    db.sql("create table t (id int, name text, twice int as (id * 2), day date)")
    sh.write("warehouse/000000_0", '1\t"a\t2014-12-09\n2\t\\N\t\\N\n')
    sh.write("warehouse/000001_0", "3\t\t\n")
    sh.write("warehouse/_SUCCESS", "")
    sh.out(
        f"csv2mysql --no-defaults --connect '{db.url}?useUnicode=true&characterEncoding=utf-8&useSSL=false' "
        "--username etl --password 'pa55#w0rd @x' --driver com.mysql.jdbc.Driver --table t --export-dir warehouse -m 4 "
        r"--input-fields-terminated-by '\t' --input-null-string '\\N' --input-null-non-string '\\N' --direct"
    )
    assert db.sql("select * from t") == [
        ["1", '"a', "2", "2014-12-09"],
        ["2", "NULL", "4", "NULL"],
        ["3", "", "6", "NULL"],
    ]


def test_sqoops_terminator_options(db, sh):
    db.sql("create table t (id int, name text)")
    sh.write("part", "1\x01a,b\n2\x01\\N\n")
    sh.out(
        r"csv2mysql $DB --table t --export-dir part --fields-terminated-by , --input-fields-terminated-by '\0x01' "
        r"--lines-terminated-by '\n' --input-lines-terminated-by '\0x0A'"
    )
    assert db.texts("t", "id", "name") == [["1", "a,b"], ["2", None]]
    export = r"mysql2csv $DB --table t --to hive --as-textfile --fields-terminated-by '\0X7c' --lines-terminated-by"
    assert sh.out(rf"{export} '\012'") == "1|a,b\n2|\\N\n"
    result = sh.run(f"{export} ';'")
    assert (result.status, result.out) == (2, "") and "--lines-terminated-by" in result.err


def test_columns_names_the_fields_of_an_export_dir(db, sh):
    db.sql(PRICES)
    sh.write("part", "30,3\n")
    assert "--columns" in sh.run("csv2mysql $DB --table t --export-dir part").err
    sh.out("csv2mysql $DB --table t --export-dir part --fields-terminated-by , --columns price,id")
    assert db.sql("select * from t where id = 3") == [["3", "NULL", "30"]]


def test_a_header_is_matched_by_name(db, sh):
    db.sql(PRICES)
    sh.out("csv2mysql $DB --table t", "PRICE,id\n30,3\n")
    sh.out("csv2mysql $DB --table t --columns 'id,cost as price'", "note,cost,id\nx,40,4\n")
    assert db.sql("select id, price from t") == [["1", "10"], ["2", "20"], ["3", "30"], ["4", "40"]]
    result = sh.run("csv2mysql $DB --table t", "id,prise\n5,50\n")
    assert result.status == 2 and "'price'" in result.err


def test_a_table_is_created_with_the_schemas_types(db, sh):
    sh.write(
        "t.hql",
        "create table t (a tinyint, b bigint, c decimal(10,2), d float, e boolean, f date, g timestamp, h varchar(5), "
        "i string) row format delimited fields terminated by ','",
    )
    row = "1,9007199254740993,1.50,1.2345678,true,2014-12-09,2014-12-09 10:30:00.25,上海,😀\n"
    assert "--create-table" in sh.run("csv2mysql $DB --table t --schema t.hql", row).err
    sh.out("csv2mysql $DB --table t --schema t.hql --create-table --primary-key a,i", row)
    assert db.sql("show tables") == [["t"]]
    types = db.sql(
        "select data_type, column_key from information_schema.columns "
        "where table_schema = database() order by ordinal_position"
    )
    assert [kind for kind, _ in types] == [
        "tinyint",
        "bigint",
        "decimal",
        "double",
        "tinyint",
        "date",
        "datetime",
        "varchar",
        "varchar",
    ]
    assert [key for _, key in types] == ["PRI", *[""] * 7, "PRI"]
    assert db.sql("select * from t") == [
        ["1", "9007199254740993", "1.50", "1.2345678", "1", "2014-12-09", "2014-12-09 10:30:00.250000", "上海", "😀"]
    ]


def test_replace_keeps_just_the_new_rows(db, sh):
    db.sql(PRICES)
    sh.out("csv2mysql $DB --table t --replace", "id,name,price\n2,c,30\n")
    assert db.sql("select * from t") == [["2", "c", "30"]]
    sh.out("csv2mysql $DB --table t --replace", "id,name,price\n")
    assert db.sql("select * from t") == []


def test_an_update_changes_the_rows_that_match_and_counts_the_others(db, sh):
    db.sql(PRICES)
    result = sh.run("csv2mysql $DB --table t --update-key id", "price,id\n10,1\n21,2\n22,2\n30,3\n")
    assert result.status == 0 and "4 rows matched 3" in result.err
    assert db.sql("select * from t") == [["1", "a", "10"], ["2", "b", "22"]]


def test_an_update_tells_long_keys_apart(db, sh):
    db.sql(f"create table t (id decimal(30), v int); insert into t values ({10**25}, 0), ({10**25 + 1}, 0)")
    sh.out("csv2mysql $DB --table t --update-key id", f"id,v\n{10**25 + 1},1\n")
    assert db.sql("select v from t order by id") == [["0"], ["1"]]


def test_an_upsert_keeps_the_columns_that_it_is_not_given(db, sh):
    db.sql(PRICES)
    sh.out("csv2mysql $DB --table t --update-key id --update-mode allowinsert", "id,price\n2,21\n3,30\n3,31\n")
    assert db.sql("select * from t") == [["1", "a", "10"], ["2", "b", "21"], ["3", "NULL", "31"]]


def test_an_upsert_goes_by_its_own_key_alone(db, sh):
    db.sql(PRICES)
    upsert = "csv2mysql $DB --table t --update-mode allowinsert --update-key"
    assert "unique key" in sh.run(f"{upsert} name", "id,name\n3,a\n").err
    db.sql("alter table t add unique (name)")
    result = sh.run(f"{upsert} id", "id,name,price\n1,a,11\n3,b,30\n")
    assert result.status == 1 and "line 3" in result.err and "another unique key" in result.err
    assert db.sql("select * from t") == [["1", "a", "10"], ["2", "b", "20"]]


@pytest.mark.parametrize("options", ["", "--update-key id", "--update-key id --update-mode allowinsert"])
def test_statements_are_cut_to_the_servers_packet_size(db, sh, options):
    db.sql("set global local_infile = 0; create table t (id int primary key, v longtext)")
    if options:
        sh.out("csv2mysql $DB --table t", "id\n" + "".join(f"{n}\n" for n in range(300)))
    rows = "id,v\n" + "".join(f"{n},{chr(39) * 9000}\n" for n in range(300))
    sh.out(f"csv2mysql $DB --table t {options}", rows)
    assert db.sql("select count(*), sum(length(v)) from t") == [["300", "2700000"]]
    result = sh.run(f"csv2mysql $DB --table t {options}", f"id,v\n300,{'x' * 2**20}\n")
    assert result.status == 1 and "line 2" in result.err and "max_allowed_packet" in result.err


def test_the_taobao_step_can_be_run_again(db, sh):
    for _ in range(2):
        result = sh.run(
            f'make -f "$ROOT/Makefile.pipelines" taobao-mysql BIN="$HIVELESS_BIN" MYSQL_OPTION_FILE={db.option_file}'
        )
        assert result.status == 0, result.err
        assert "pa55" not in result.out + result.err
    assert sorted(db.texts("user_action", *taobao.COLUMNS), key=repr) == sorted(taobao.sample_rows(), key=repr)
